"""A rubric of local criteria, three faults in 50 KB, scripted: the second round's cost beside the first's."""

from common import arguments, scratch
from support.project import Project
from support.server import Server, by_kind, in_turn, judging, replacing, reviewing


def main():
    arguments(__doc__, data=False)
    for layout, heading in (("with headings", "## Part {}\n\n"), ("without", "")):
        parts = [heading.format(n) + f"Shelf {n} holds pots that are waiting to be fired. " * 10 for n in range(100)]
        for number in (10, 50, 90):
            parts[number] += "Go away."
        # Nothing is fixed for good until the second round, so that it must judge all three places again.
        revise = in_turn(replacing("Go away", "Please go"), replacing("Please go", "Do come in"))

        def critic(call):
            return judging(c1="Go away." if "Go away." in call.judged else "Please go.")(call)

        with scratch() as folder, Server() as server:
            project = Project(folder, server)
            project.write("rubric.md", "- (local) It is polite.\n- (local) It is plain.\n")
            result = project.library(
                by_kind(critic=critic, revise=revise, review=reviewing()), text="\n\n".join(parts), rubric="rubric.md"
            )
        first, second = (each.usage.input_tokens + each.usage.output_tokens for each in result.rounds)
        print(f"{layout}: {result.stop}; {first:,} tokens, then {second:,}: {second / first:.0%}")


if __name__ == "__main__":
    main()
