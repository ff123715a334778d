"""The command's interactive prompt."""

import code
import sys
from collections.abc import Callable


class Console(code.InteractiveConsole):
    def __init__(self, edit_line: Callable[[str], str] | None) -> None:
        super().__init__(vars(sys.modules["__main__"]), "<stdin>")
        self.edit_line = edit_line
        self.pasted: list[str] = []

    def raw_input(self, prompt: object = "") -> str:
        sys.stdout.flush()
        if self.edit_line:
            self.pasted = self.pasted or self.edit_line(str(prompt)).split("\n")
            return self.pasted.pop(0)
        self.write(str(prompt))
        sys.stderr.flush()
        return input()


def interact(has_banner: bool, edit_line: Callable[[str], str] | None) -> None:
    """Runs statements in __main__ until the input ends. edit_line reads one line from the terminal."""
    banner = f'Python {sys.version} on {sys.platform}\nType "help" for more information.'
    Console(edit_line).interact(banner if has_banner else "", exitmsg="")
