version: str

def run(arguments: list[str]) -> tuple[int, str, str]:
    """A command's exit status, output and complaints. Other Python threads run meanwhile."""
