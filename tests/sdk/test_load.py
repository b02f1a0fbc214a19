import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soxr

from support.audio import RATE, pcm, run_stream

MINUTES = round(60 * float(os.environ.get("TONEMOOD_SOAK_HOURS", 1 / 6)))


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


@pytest.mark.skipif(sys.platform != "linux", reason="reads its memory from /proc")
@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_a_long_stream_keeps_its_memory_flat_and_its_times_right(nano, speech, rate):
    """Each minute has three sentences, a burst of noise and a quiet room."""
    audio = np.random.default_rng(0).normal(0, 3e-4, 60 * RATE)
    audio[: len(speech)] += speech
    audio[30 * RATE : 35 * RATE] *= 100
    audio = pcm(soxr.resample(audio, RATE, rate))
    chunks = [audio[start : start + 7_001] for start in range(0, len(audio), 7_001)]
    stream = nano.stream(rate)
    spans, resident, blocks = np.zeros((MINUTES, 3, 2)), np.zeros(MINUTES), np.zeros(MINUTES)
    for minute in range(MINUTES):
        spans[minute] = [(found.start, found.end) for chunk in chunks for found in stream.feed(chunk)]
        resident[minute], blocks[minute] = resident_mb(), sys.getallocatedblocks()
    gc.collect()
    drift_s = np.abs(spans - 60 * np.arange(MINUTES)[:, None, None] - spans[1] + 60)[1:].max()
    print(f"{MINUTES} minutes: drift {drift_s:.6f} s, {resident[2]:.1f} to {resident[-1]:.1f} MB")
    assert stream.time_s == 60 * MINUTES
    assert drift_s < 1e-5
    assert resident[2:].max() - resident[2] < 3
    assert sys.getallocatedblocks() - blocks[2] < 500


def test_a_hundred_streams_in_threads_equal_one_at_a_time(nano, speech):
    def chunks(index):
        return np.array_split(speech[1_900 * index :][:32_000], 8)

    alone = [run_stream(nano.stream(RATE, interim=True), chunks(index)) for index in range(100)]
    streams, together = [nano.stream(RATE, interim=True) for _ in range(100)], [[] for _ in range(100)]
    with ThreadPoolExecutor(8) as pool:
        # All are open at once, and each takes a chunk in every round.
        for round_ in zip(*map(chunks, range(100)), strict=True):
            for found, new in zip(
                together, pool.map(lambda stream, chunk: stream.feed(chunk), streams, round_), strict=True
            ):
                found += new
    assert all(alone)
    assert [found + stream.flush() for found, stream in zip(together, streams, strict=True)] == alone
