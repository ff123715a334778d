def attempt(action):
    try:
        action()
    except TypeError as error:
        print(error)


def names(cls):
    return [each.__name__ for each in cls.__mro__]


class A:
    tag = "a"


class B:
    tag = "b"


class Child(A):
    pass


class Grandchild(Child):
    pass


instance = Grandchild()
print(instance.tag)
Child.__bases__ = (B,)
print(instance.tag, names(Grandchild), A.__subclasses__(), B.__subclasses__())
B.tag = "changed"
print(instance.tag)

for bases in [(), [A], (1,), (Grandchild,), (A, A), (bool,)]:
    attempt(lambda: setattr(Child, "__bases__", bases))


# A failure further down leaves every class as it was.
class Both(A, Child):
    pass


attempt(lambda: setattr(Child, "__bases__", (A,)))
print(names(Child), names(Both))


class Watching(type):
    def mro(cls):
        print("mro of", cls.__name__, [base.__name__ for base in cls.__bases__], cls.__mro__ is None)
        return super().mro()


class Watched(A, metaclass=Watching):
    pass


class Below(Watched):
    pass


Watched.__bases__ = (B,)
print(names(Below))


class Reentrant(type):
    pending = []

    def mro(cls):
        if Reentrant.pending:
            Reentrant.pending.pop()()
        return super().mro()


class First(A, metaclass=Reentrant):
    pass


class Second(A, metaclass=Reentrant):
    pass


Reentrant.pending.append(lambda: setattr(Second, "__bases__", (B,)))
First.__bases__ = (B,)
print(names(First), names(Second))
Reentrant.pending.append(lambda: setattr(Second, "__bases__", (First,)))
attempt(lambda: setattr(First, "__bases__", (Second,)))


class Borrowing(type):
    def mro(cls):
        return [cls, A, object]


class Borrower(metaclass=Borrowing):
    pass


print(Borrower().tag)
A.tag = "lent"
print(Borrower().tag, A.__subclasses__())
