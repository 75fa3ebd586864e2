"""A score with a dip before its peak, and an `evolve` run that climbs it."""

from support.server import editing

HEIGHTS = [5, 3, 4, 9]
CLIMB = editing(lambda text: str(min(int(text) + 1, 3)))
HEIGHT = f"awk '{{split(\"{' '.join(map(str, HEIGHTS))}\", h); print h[$1 + 1]}}' {{files}}"


def evolve(project, *flags, script=CLIMB):
    project.write("n.txt", "0\n")
    return project.refine("n.txt", "--maximize", HEIGHT, "--target", "9", "--strategy", "evolve", *flags, script=script)
