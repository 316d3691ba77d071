"""Time and memory of reading: beside scikit-learn's counting, on one long line, and when prepared on disk.

It prints the tables at the end of docs/input.md.

python benchmarks/reading.py papers.jsonl
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from differentia.corpus import read, stream_documents

# Pages of a mapped file can be dropped at any time, so only anonymous memory is sampled. This needs Linux.
MEASURE_MEMORY = """
import re, sys, threading, time
from differentia.corpus import prepare, read
peak = 0
def watch():
    global peak
    while True:
        with open("/proc/self/status") as status:
            peak = max(peak, int(re.search(r"RssAnon:\\s*(\\d+)", status.read())[1]))
        time.sleep(0.01)
threading.Thread(target=watch, daemon=True).start()
way, path = sys.argv[1:]
prepare(path, path + ".corpus", processes=1) if way == "prepare" else read(path, processes=1)
print(peak / 1000, time.process_time())
"""


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def beside_scikit_learn(source: str, texts: list[str]) -> float:
    stemmer = Stemmer.Stemmer("english")

    def terms(text: str) -> list[str]:
        return stemmer.stemWords([w for w in re.findall(r"\w\w+", text.lower()) if w not in ENGLISH_STOP_WORDS])

    ours = cpu_seconds(lambda: read(source, processes=1), 3)
    peer = cpu_seconds(lambda: CountVectorizer(analyzer=terms).fit_transform(texts), 3)
    return ours / peer


def one_long_line(words: list[str]) -> float:
    """Return how many times as long a line of 20 MB takes as one of 2 MB."""
    seconds = []
    for size in (2_000_000, 20_000_000):
        line = (" ".join(words) + " ") * (size // sum(len(word) + 1 for word in words) + 1)
        seconds.append(cpu_seconds(lambda: read({"a": [line[:size]], "b": ["Zebras."]}, processes=1)))  # noqa: B023
    return seconds[1] / seconds[0]


def growth(words: list[str]) -> dict[str, list[tuple[float, ...]]]:
    """Return the megabytes and CPU seconds of `read` and of `prepare`, on 10,000 and on 100,000 documents."""
    measured: dict[str, list[tuple[float, ...]]] = {"read": [], "prepare": []}
    random, pool = np.random.default_rng(0), np.array(words, object)
    for documents in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "simulated.jsonl"
            with path.open("w") as file:
                for number in range(documents):
                    sentences = pool[random.integers(len(pool), size=(6, 24))]
                    text = " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)
                    print(json.dumps({"group": f"group {number % 12}", "text": text}), file=file)
            for way, results in measured.items():
                output = subprocess.check_output([sys.executable, "-c", MEASURE_MEMORY, way, str(path)])
                results.append(tuple(map(float, output.split())))
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a table with a group column")
    source = parser.parse_args().source
    texts = [document.text for document in stream_documents(source)]
    words = re.findall(r"[a-z]+", " ".join(texts).lower())
    ratio, line, measured = beside_scikit_learn(source, texts), one_long_line(words), growth(words)
    print("| `read` of | takes this much CPU time | as |\n| --- | --- | --- |")
    peer = "scikit-learn's `CountVectorizer` with the same stemmer, which finds no sentences"
    print(f"| the papers | {ratio:.1f} times | {peer} |")
    print(f"| one line of 20 MB with no full stop | {line:.0f} times | one of 2 MB |")
    print(f"| 100,000 documents of 144 words | {measured['read'][1][1] / measured['read'][0][1]:.0f} times | 10,000 |")
    print("\n| peak memory, without mapped files | 10,000 documents | 100,000 |\n| --- | --- | --- |")
    for way, (few, many) in measured.items():
        print(f"| `{way}` | {few[0]:,.0f} MB | {many[0]:,.0f} MB |")


if __name__ == "__main__":
    main()
