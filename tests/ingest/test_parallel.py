import os
import time
from contextlib import closing

import pytest

from gistrank.errors import GistrankError
from gistrank.ingest.parallel import Cores, ordered_map


def test_long_work_moves_to_other_processes_and_keeps_its_order():
    def slow(batch):
        time.sleep(0.15)
        return batch[0], os.getpid()

    numbers, processes = zip(*ordered_map(slow, ([n] if n != 9 else [] for n in range(12)), 2), strict=True)
    assert numbers == (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11)
    assert processes[0] == os.getpid() != processes[-1]


def test_a_jobs_next_step_starts_in_the_processes_that_the_last_one_started():
    with closing(Cores(2)) as cores:
        list(cores.map(lambda _: time.sleep(0.25), [[1]] * 5))
        assert os.getpid() not in cores.map(lambda _: os.getpid(), [[1]])


def test_a_process_that_dies_is_an_error_and_no_hang():
    parent = os.getpid()
    with pytest.raises(GistrankError, match="process died"):
        list(ordered_map(lambda _: time.sleep(0.5) if os.getpid() == parent else os._exit(1), [[1]] * 6, 2))
