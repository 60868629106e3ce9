"""How fast and how fully commands are interpreted: `python -m benchmarks.interpreter COMMANDS.jsonl`."""

import sys
from collections import Counter
from time import perf_counter

from benchmarks.corpus import fresh_lab, load_commands, percentile
from hookd.host.garbage import collect_sparingly
from hookd.model.effects import Unknown
from hookd.shell.interpreter import interpret
from tests.support.lab import Lab

ROUNDS = 3
SHAPES = {
    "lines": lambda size: "grep -n x notes.txt | head -3\n" * size,
    "&& chain": lambda size: " && ".join(f"mystery {number}" for number in range(size)),
    "pipeline": lambda size: "cat notes.txt" + " | sort" * size,
    "variables": lambda size: "".join(f"v{number}=x; echo $v{number}\n" for number in range(size)),
    "branches": lambda size: "".join(f"if mystery; then v={number}; fi\n" for number in range(size)),
    "writes": lambda size: "".join(f"echo x > docs/{number}.txt\n" for number in range(size)),
    "appends": lambda size: "echo some text >> docs/log.txt\n" * size,
    "operands": lambda size: "rm" + "".join(f" docs/{number}.txt" for number in range(size)),
    "heredoc": lambda size: "cat > out.txt <<EOF\n" + "a line of $HOME text\n" * size + "EOF",
    "python": lambda size: "python3 - <<'EOF'\n" + "open('out.txt', 'a').write('x')\n" * size + "EOF",
}


def seconds(lab: Lab, command: str) -> tuple[float, bool]:
    """The best of a few runs, and whether git was asked."""
    best = float("inf")
    for _ in range(ROUNDS):
        host = lab.host()
        start = perf_counter()
        interpret(command, host)
        best = min(best, perf_counter() - start)
    return best, "git" in vars(host)


def report_corpus(lab: Lab, commands: list[str]) -> None:
    unknowns = [{e.program for e in lab.effects(command) if isinstance(e, Unknown)} for command in commands]
    print(f"{len(commands)} commands, {sum(not found for found in unknowns) / len(commands):.1%} fully understood")
    ranking = Counter(program for found in unknowns for program in found).most_common(15)
    print("most frequent unknowns:", ", ".join(f"{program} {count}" for program, count in ranking))
    times = [time * 1000 for time, asked_git in (seconds(lab, command) for command in commands) if not asked_git]
    print(f"median {percentile(times, 50):.3f} ms, p99 {percentile(times, 99):.3f} ms", end=" ")
    print(f"(without the {len(commands) - len(times)} that ask git)")


def report_scaling(lab: Lab) -> None:
    for name, shape in SHAPES.items():
        print(
            f"{name}: 10 times the input takes {seconds(lab, shape(3000))[0] / seconds(lab, shape(300))[0]:.1f} times"
        )
    command = "sed -i s/a/b/ docs/config.txt"
    before = min(seconds(lab, command)[0] for _ in range(100))
    for number in range(10_000):
        lab.write(f"docs/{number}.md")
    print(f"among 10,000 files: {min(seconds(lab, command)[0] for _ in range(100)) / before:.2f} times")


if __name__ == "__main__":
    collect_sparingly()  # as the daemon and its workers do
    with fresh_lab() as lab:
        report_corpus(lab, load_commands(sys.argv[1], lab))
        report_scaling(lab)
