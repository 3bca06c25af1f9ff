"""The exception that the native module raises."""


class Error(Exception):
    """A fault in a module, a rule, a file or a term. It prints with its line of source."""

    __module__ = "ematch"

    message: str
    """What is wrong, without the place."""
    kind: str
    """One of "io", "syntax", "invalid", "rule", "contradiction" and "other"."""
    file: str | None
    line: int | None
    column: int | None
    """It counts bytes from 1, as in MLIR."""

    def __init__(
        self,
        text: str,
        message: str,
        kind: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(text, message, kind, file, line, column)
        self.message, self.kind = message, kind
        self.file, self.line, self.column = file, line, column

    def __str__(self) -> str:
        return str(self.args[0])
