"""Which parts of a shell command check the code (tests, builds, linters), and whether they failed."""

import re

# A command that fails for want of a match, as grep does, is no news. One that checks the code is.
_CHECK = re.compile(
    r"(?:\w+=\S* )*(?:(?:uv|poetry|pdm|pipenv|bundle) (?:run|exec) |(?:np|bun|uv)x |\S*python[\d.]* (?:-m )?)?(?:\S*/)?"
    r"(?:(?:py|vi|c)test|jest|mocha|rspec|phpunit|tox|nox|mypy|pyright|ruff|eslint|tsc|make|mvnw?|gradlew?|unittest"
    r"|(?:npm|pnpm|yarn|bun|deno|node|cargo|go|dotnet|swift|mix|flutter|playwright|rails|rake|just|manage\.py)"
    r"(?: run)? (?:--)?(?:test|build|check|lint|typecheck|clippy|vet)\S*|\S*test\S*\.(?:py|sh))(?= |$)"
)
_BETWEEN_COMMANDS = re.compile(r"\s*(&&|\|\|?|[;\n]|\d?>\s*[^\s;|]*)\s*")
_HIDES_EXIT_CODE = ("|", "||", ";", "\n")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# The summaries that test runners, compilers and linters end with.
_FAILED = re.compile(
    r"(?<!\S)[1-9]\d* (?:failed|failing|failures?|errors?)\b|\b(?:[Ff]ail(?:ed|ures)?|Errors):? +[1-9]"
    r"|^\W*(?:FAIL(?:ED|URES?)?|BUILD FAIL\w+|not ok|npm (?:ERR!|error))(?!\w)"
    r"|^make.*\*\*\*|\berror(?:\[\w+\]:| TS\d|: )",
    re.MULTILINE,
)
_PASSED = re.compile(
    r"\b[1-9]\d* (?:passed|passing)\b|\b0 (?:failures|errors)\b|\b(?:fail|Failures|Failed):? +0\b"
    r"|^(?:OK|ok|PASS|BUILD SUCCESS\w*|Success:|All checks passed)(?!\w)",
    re.MULTILINE,
)
OUTPUT_READ = 4000


def checks_in(line: str) -> list[str]:
    return [part for part in _BETWEEN_COMMANDS.split(line)[::2] if _CHECK.match(part)]


def hides_exit_code(line: str) -> bool:
    """Whether the line's exit code may be another command's than its checks', as in `pytest | tail`."""
    parts = _BETWEEN_COMMANDS.split(line.rstrip("; \n"))
    first = next((at for at in range(0, len(parts), 2) if _CHECK.match(parts[at])), len(parts))
    return any(part in _HIDES_EXIT_CODE for part in parts[first + 1 :: 2])


def failed_by_summary(output: str) -> bool | None:
    """Whether the end of a check's output says that it failed; None if it does not say either way."""
    end = _COLOUR.sub("", output[-OUTPUT_READ:])
    return True if _FAILED.search(end) else False if _PASSED.search(end) else None
