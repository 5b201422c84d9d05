"""The baseline for loop.heap. In a function, since Python's locals are faster than its globals."""


def main():
    total = 0
    for i in range(5000000):
        total = (total * 31 + (i ^ (i >> 3))) & 0xFFFF
    print(1 + total % 1000)


main()
