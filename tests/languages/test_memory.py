"""Whoever runs out of memory is told so, and Java does not."""

import json
import os

import pytest

from hatgame import huddle, load_game
from hatgame_server.sandbox.memory import _held
from tests.support.languages import built, first_words, starter

OUT_OF_MEMORY = "ran out of memory (the limit is 128 MiB)"
GREEDY = {
    "a.py": "hoard = bytearray(1 << 30)",
    "heap.js": "for (const hoard = []; ; ) hoard.push(new Array(1e5).fill(0.5));",
    "buffers.js": "for (const hoard = []; ; ) hoard.push(Buffer.alloc(1 << 24));",
    "a.cpp": "int main() { for (;;) { char* volatile more = new char[1 << 24]; } }",
    "a.rs": 'fn main() { println!("{:?}", vec![1u8; 1 << 30].as_ptr()); }',
    "a.java": "class A { public static void main(String[] s) { var a = new long[1 << 27]; } }",
}
FORKS = """
import os, time
shared = b"x" * ({shared} << 20)
for _ in range(4):
    if not os.fork():
        own = b"x" * ({own} << 20)
        time.sleep(60)
time.sleep({seconds})
print("alive", flush=True)
"""


@pytest.mark.parametrize("name", GREEDY)
def test_a_seat_that_runs_out_of_memory(cup, name):
    assert first_words(built(cup, cup.add(name, GREEDY[name])), memory=128) == OUT_OF_MEMORY


def test_a_huddle_that_outlives_it_says_so_too(cup):
    source = "guess = lambda view: 0\nhuddle = lambda game: bytearray(1 << 30)"
    ask = huddle.request(load_game("ebert"), 60)
    reply = json.loads(first_words(built(cup, cup.add("a.py", source)), ask, memory=128))
    assert reply["reason"].startswith(f"It {OUT_OF_MEMORY}: ")
    assert "a.py, line 2" in reply["reason"]


@pytest.mark.parametrize(
    ("shared", "own", "seconds", "outcome"),
    [(0, 50, 30, f"{OUT_OF_MEMORY}, over all its processes together"), (50, 1, 1.5, "alive")],
)
def test_all_of_a_seats_processes_count_and_shared_pages_once(cup, shared, own, seconds, outcome):
    name = cup.add("a.py", FORKS.format(shared=shared, own=own, seconds=seconds))
    assert first_words(built(cup, f"exec:python {name}"), memory=128) == outcome


@pytest.mark.parametrize("options", [[], ["-ea"]])
def test_java_by_command_plays_in_little_memory_with_a_clean_stdout(cup, options):
    cup.add("Bot.java", starter("Bot.java"))
    entry = built(cup, {"command": ["java", *options, "Bot.java"]})
    assert entry.holds(".hatgame/Bot.class") == (not options)
    reply = first_words(entry, huddle.request(load_game("ebert"), 60), memory=256)
    assert json.loads(reply) == {"type": "huddle", "huddle": {"order": [0, 1]}}


def test_java_sizes_itself_by_the_seat_and_not_by_the_machine(cup):
    source = """
        class A {
            static Object garbage;
            public static void main(String[] arguments) {
                byte[] kept = new byte[200 << 20];
                for (int i = 0; i < 1000; i++) garbage = new byte[1 << 20];
                System.out.println(Runtime.getRuntime().availableProcessors() + " " + kept.length);
            }
        }
    """
    assert first_words(built(cup, cup.add("a.java", source))) == f"1 {200 << 20}"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.js", 'throw new Error("boom");'),
        ("a.rs", 'fn main() { panic!("boom") }'),
        ("a.java", 'class A { public static void main(String[] s) { throw new Error("boom"); } }'),
    ],
)
def test_any_other_death_is_told_by_its_cause(cup, name, source):
    words = first_words(built(cup, cup.add(name, source)))
    assert words.startswith("ended with status")
    assert "boom" in words


def test_an_unchecked_allocation_is_no_bare_status(cup):
    source = "#include <cstdlib>\nint main() { *(volatile char*) malloc(1 << 30) = 1; }"
    words = first_words(built(cup, cup.add("a.cpp", source)), memory=128)
    assert "segmentation fault" in words
    assert OUT_OF_MEMORY in words


@pytest.mark.parametrize("statm", ["", "0 0 0"])
def test_a_process_that_ends_as_it_is_counted_does_not_end_the_counting(tmp_path, statm):
    (tmp_path / "2/task").mkdir(parents=True)
    (tmp_path / "2/statm").write_text(statm)
    proc = os.open(tmp_path, os.O_RDONLY)
    assert _held(proc, "2", exactly=True) == 0
    os.close(proc)
