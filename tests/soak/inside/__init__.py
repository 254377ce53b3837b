"""What runs inside the processes under test. The product knows nothing of it."""
