import json

from tests.conftest import ROOT

DATA = ROOT / "tests/data/sweep"


def sweep(user, path, *options, status=0, target="A100"):
    """The variants."""
    result = user.run("sweep", path, "--json", "--python", user.python, "--target", target, *options)
    assert result.returncode == status, result.stderr + result.stdout[-3000:]
    return json.loads(result.stdout)["variants"]


def columns(variants, *keys):
    """A key is an argument's name, or one of the variant's own."""
    return [tuple(each["arguments"].get(key, each.get(key)) for key in keys) for each in variants]
