"""Python imports this as it starts, in each process that has this folder on its PYTHONPATH."""

import json
import os
import socket
import threading
import traceback


def obey(line):
    try:
        with line.makefile("rw") as stream:
            print(os.getpid(), file=stream, flush=True)
            for order in stream:
                # Late, so that the service has loaded its own modules in its own order.
                from parlour.tests.soak.inside import agent

                verb, arguments = json.loads(order)
                print(json.dumps(getattr(agent, verb)(*arguments)), file=stream, flush=True)
    except Exception:
        traceback.print_exc()
    os._exit(70)  # The run has gone, however it ended, and nothing may outlive it.


if address := os.environ.get("SOAK_SOCKET"):
    line = socket.socket(socket.AF_UNIX)
    line.connect(address)
    threading.Thread(target=obey, args=(line,), name="soak", daemon=True).start()
