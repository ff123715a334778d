class Countdown:
    """An iterator with no __iter__ of its own."""

    left = 3

    def __next__(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left


class Source:
    def __iter__(self):
        print("__iter__")
        return Countdown()


lazy = (item for item in Source())
print("made", list(lazy))
items = [1, 2]
doubled = (2 * item for item in items)
items.append(3)
print(list(doubled), list(item for item in range(2**70, 2**70 + 2)))
try:
    (item for item in 5)
except TypeError as error:
    print(error)
