"""Children that are added and removed while a supervisor runs."""

import sys

import pytest

from parlour.actors import KILLED, SHUTDOWN, Actor, Refused, StartFailed, sleep, statistics, whereis
from parlour.actors.testing import wait_until_idle
from parlour.supervision import (
    AlreadyPresent,
    AlreadyStarted,
    Child,
    DynamicSupervisor,
    NoSuchChild,
    Supervisor,
    delete_child,
    restart_child,
    start_child,
    terminate_child,
    which_children,
)
from parlour.tests.actors.helpers import Puppet, hold, reason_of
from parlour.tests.supervision.workers import crash


def test_a_supervisors_child_is_added_stopped_restarted_and_deleted(cast):
    tree = Supervisor.start_link(max_restarts=0)
    first = start_child(tree, cast.child("a"))
    with pytest.raises(AlreadyStarted) as caught:
        start_child(tree, cast.child("a"))
    assert caught.value.actor is first
    for verb in (delete_child, restart_child):
        with pytest.raises(AlreadyStarted):
            verb(tree, "a")
    terminate_child(tree, "a")
    with pytest.raises(AlreadyPresent):
        start_child(tree, cast.child("a"))
    terminate_child(tree, restart_child(tree, "a"))
    delete_child(tree, "a")
    with pytest.raises(NoSuchChild):
        restart_child(tree, "a")
    assert cast.take() == "+a -a +a -a"


@pytest.mark.parametrize("kind", [Supervisor, DynamicSupervisor])
def test_a_failed_start_stores_nothing_and_spares_the_supervisor(cast, kind):
    tree = kind.start_link(max_restarts=0)
    cast.failing["a"] = 1
    with pytest.raises(StartFailed, match="cannot start"):
        start_child(tree, cast.child("a"))
    with pytest.raises(TypeError, match="takes a Child"):
        start_child(tree, Puppet)
    assert which_children(tree) == []


@pytest.mark.parametrize("kind", [Supervisor, DynamicSupervisor])
def test_added_children_are_forgotten_when_their_supervisor_restarts(cast, kind):
    Supervisor.start_link([Child("inner", kind, name="inner")])
    start_child("inner", cast.child("a"))
    whereis("inner").kill()
    wait_until_idle()
    assert (which_children("inner"), whereis("a")) == ([], None)


def test_a_dynamic_supervisor_restarts_and_forgets_by_restart_type(cast):
    tree = DynamicSupervisor.start_link()
    for name, restart in [("a", "permanent"), ("b", "transient"), ("c", "temporary"), ("d", "permanent")]:
        start_child(tree, cast.child(name, restart=restart))
    cast.ignored.add("e")
    assert start_child(tree, cast.child("e")) is None
    crash("a")
    whereis("b").stop()
    crash("c")
    terminate_child(tree, whereis("d"))
    assert [(info.id, info.restarts) for info in which_children(tree)] == [("a", 1)]
    with pytest.raises(NoSuchChild):
        terminate_child(tree, "a")
    with pytest.raises(Refused, match="cannot restart_child"):
        restart_child(tree, "a")


def test_a_dynamic_supervisor_stops_all_at_once_under_one_deadline(clock):
    tree = DynamicSupervisor.start_link()
    children = [start_child(tree, Child("same id", Puppet)) for _ in range(6)]
    for child in children[:3]:
        hold(child)
    for child in children[3:]:
        child.send(lambda _: sleep(4))
    tree.shutdown()
    clock.advance(5)
    assert not any(child.is_alive() for child in children)
    assert [reason_of(child) for child in children] == [KILLED] * 3 + [SHUTDOWN] * 3


def test_a_child_costs_as_many_steps_among_a_hundred_thousand_as_among_ten(clock):
    tree, driver = DynamicSupervisor.start_link(max_restarts=1000), Puppet.start()
    child = Child("child", Actor, restart="transient")

    def grow(count):
        driver.call(lambda _: [start_child(tree, child) for _ in range(count)] and None, None)

    def count_steps(_):
        """The lines that the supervisor's package runs to start, restart and remove a child."""
        lines = []

        def trace(frame, event, _):
            if frame.f_globals["__name__"].startswith("parlour.supervision"):
                lines.append(event)
                return trace

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            start_child(tree, child).kill()
            terminate_child(tree, start_child(tree, child))
        finally:
            sys.settrace(previous)
        return len(lines)

    grow(10)
    among_few = driver.call(count_steps, 30)
    grow(100_000)
    assert driver.call(count_steps, 30) == among_few > 50
    tree.stop()
    assert statistics().actors == 1
