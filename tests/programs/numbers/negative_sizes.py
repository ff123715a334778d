import random

for count in -1, -1 << 1000, 1 << 1000:
    try:
        random.getrandbits(count)
    except (ValueError, OverflowError) as error:
        print(type(error).__name__)
