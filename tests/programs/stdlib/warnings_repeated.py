"""A warning that was silent shows again when the filters, the place, the text or the category change."""

import warnings


def old(message="old", category=DeprecationWarning):
    warnings.warn(message, category, stacklevel=2)


def thrice(*arguments):
    for _ in range(3):
        old(*arguments)


for action in "ignore", "default", "always", "once", "module":
    with warnings.catch_warnings(record=True, action=action) as log:
        thrice(action)
        old(action)
        thrice("other " + action)
        thrice(action, UserWarning)
        thrice(FutureWarning(action))
    print(action, len(log), sorted({entry.lineno for entry in log}))

with warnings.catch_warnings(record=True, action="always") as log:
    warnings.filterwarnings("ignore", "quiet", module="__main__")
    warnings.filterwarnings("ignore", category=FutureWarning, lineno=12)
    for arguments in ["Quiet one"], ["loud"], ["here", FutureWarning]:
        thrice(*arguments)
    old("there", FutureWarning)
    print([str(entry.message) for entry in log])
    warnings.simplefilter("error")
    for arguments in ["quiet"], ["quiet", int]:
        try:
            thrice(*arguments)
        except (DeprecationWarning, TypeError) as error:
            print(type(error).__name__)
