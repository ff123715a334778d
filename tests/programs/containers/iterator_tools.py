import itertools as it


def show(*iterators):
    print(*(["".join(item) if isinstance(item, tuple) else item for item in each] for each in iterators))


for r in range(5):
    show(it.permutations("abcd", r))
    show(it.combinations("abc", r), it.combinations_with_replacement("ab", r))
show(it.product("ab", "c", repeat=2), it.product("ab", ""), it.product())
show(it.islice(it.count(2**48 - 2), 1, 6, 2), it.islice(it.cycle("ab"), 5), it.repeat(1, -1))
show(it.accumulate([1, 2, 3], initial=10), it.batched("abcde", 2), it.pairwise("abc"))
show(it.chain.from_iterable(["ab", "", "c"]), it.compress("abc", [1, 0, 1]), it.starmap(pow, [(2, 3)]))
show(it.takewhile(bool, [1, 0, 2]), it.dropwhile(bool, [1, 0, 2]), it.filterfalse(None, [1, 0]))
show(it.zip_longest("abc", "d", fillvalue="-"))
print([(key, "".join(group)) for key, group in it.groupby("aAbcC", str.lower)])
print([list(group) for _, group in list(it.groupby("aab"))])
print([sum(branch) for branch in it.tee(range(200), 3)], it.count(1.5, 2), it.repeat("a", 2))

source = iter(range(10))
print(list(it.islice(source, 4, 2)), next(source))
