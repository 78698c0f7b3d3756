"""Keep Java and Node within a limit of memory, and read what each runtime says as it dies."""

import re

JAVA_OPTIONS = (
    "-XX:ActiveProcessorCount=1",  # or it starts threads for every core of the machine
    "-Xms8m",  # or it takes a 64th of the machine's memory
    "-XX:-UsePerfData",  # which locks a file in /tmp
    *("-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:+DisplayVMOutputToStderr"),
)
JAVA_NOTICE = re.compile(r"^Picked up JAVA_TOOL_OPTIONS: .*\n", re.MULTILINE)
"""What Java says of those options, on stderr, which no option prevents."""
JAVA_CRASH = b"#"
"""Starts each line of Java's report of its own crash, on stdout, which no option prevents."""

OUT_OF_MEMORY = re.compile(
    r"MemoryError"  # Python's, and Java's OutOfMemoryError
    r"|std::bad_alloc|memory allocation of \d+ bytes failed"
    r"|[Oo]ut of memory|process OOM|allocation failed|failed to allocate"
    r"|insufficient memory|Could not reserve enough space|Not enough space"
    r"|Cannot allocate memory|memory exhausted|failed to map segment|more memory than available"
)
_AFTERWORD = re.compile(r"\s+at |\s+\.\.\. \d+ more|Node\.js v|note: run with|or a JavaFX|\s*}?$")


def environment(memory: int | None) -> dict[str, str]:
    """Give variables that reach a runtime however it is started. `memory` is a limit in MiB."""
    java = " ".join(JAVA_OPTIONS)
    if memory is None:
        return {"JAVA_TOOL_OPTIONS": java}
    # A runtime that does not know the limit lets its garbage grow past it.
    heap = max(16, memory * 7 // 8 - 64)
    return {
        "JAVA_TOOL_OPTIONS": f"{java} -Xmx{heap}m",
        "NODE_OPTIONS": f"--max-old-space-size={heap}",
    }


def last_words(stderr: str) -> str:
    """Find the line that says why a program died. Most runtimes go on for a while after it."""
    lines = reversed(stderr.splitlines())
    return next((line.strip() for line in lines if not _AFTERWORD.match(line)), "")


def out_of_memory(memory: int | None) -> str:
    return "ran out of memory" + (f" (the limit is {memory:,} MiB)" if memory else "")
