"""A third party's processor, laid out as an installed package."""

import os


def install_processor(folder, name, source):
    """The environment in which the function `name` of `source` is a processor of that name."""
    about = folder / f"plugin/{name}-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (about / "entry_points.txt").write_text(f"[gistrank.processors]\n{name} = {name}:{name}\n")
    (about.parent / f"{name}.py").write_text(source)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(about.parent), os.environ.get("PYTHONPATH")]))}
