"""The aids that embedders test with."""

import threading

import pytest

from parlour.actors import (
    Future,
    now,
    offload,
    send_after,
    sleep,
    start_actor,
    statistics,
    wall_time,
    whereis,
)
from parlour.actors.testing import ManualClock, kill_all, wait_until_idle
from parlour.tests.actors.helpers import Puppet


def test_advancing_stops_at_each_deadline(clock):
    began, wall, seen = now(), wall_time(), []

    def tick(me):
        seen.append((now() - began, wall_time() - wall))
        send_after(200, me.actor_ref, tick)

    Puppet.start().send(tick)
    clock.advance(650)
    assert seen == [(0, 0), (200, 200), (400, 400), (600, 600)]
    assert now() - began == 650


def test_small_steps_reach_the_deadline_that_they_add_up_to(clock, probe):
    send_after(1, probe.ref, "tick")
    for _ in range(10):
        assert probe.drain() == []
        clock.advance(0.1)
    assert probe.drain() == ["tick"]


def test_a_timer_of_no_length_needs_no_advance(clock, probe):
    send_after(0, probe.ref, "now")
    assert probe.drain() == ["now"]


def test_timers_keep_their_remaining_time_when_real_time_returns(probe):
    with ManualClock() as clock:
        send_after(3600, probe.ref, "tick")
        clock.advance(3599.99)
    assert probe.receive() == "tick"


def test_a_misused_clock_says_so(clock):
    with pytest.raises(RuntimeError, match="in use"):
        ManualClock().__enter__()
    with pytest.raises(ValueError, match="cannot advance"):
        clock.advance(-1)


def test_waiting_until_idle_covers_offloaded_work_but_not_sleep():
    notes, go = [], threading.Event()
    Puppet.start().send(lambda _: sleep(3600))
    Puppet.start(notes).send(lambda me: me.notes.append(offload(go.wait, 30)))
    with pytest.raises(TimeoutError, match="still busy"):
        wait_until_idle(0.05)
    go.set()
    wait_until_idle()
    assert notes == [True]


def test_an_actor_cannot_wait_until_idle(probe):
    with pytest.raises(RuntimeError, match="cannot wait"):
        probe.run(wait_until_idle)


def test_a_probe_says_when_nothing_came(probe):
    with pytest.raises(TimeoutError, match="no message"):
        probe.receive(0.01)


def test_kill_all_reaches_an_actor_that_hangs_in_its_cleanup():
    class Hanging(Puppet):
        def terminate(self, reason):
            Future().get()

    start_actor(Hanging, name="it").shutdown()
    wait_until_idle()
    assert statistics().actors == 1
    kill_all()
    assert whereis("it") is None
