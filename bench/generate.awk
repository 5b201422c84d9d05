# Writes a scenario from a seed: awk -v seed=1 -v calls=N -v live=N -v largest=N -f generate.awk
# It allocates `live` blocks of 1 to `largest` bytes, then frees one at random and allocates another,
# again and again.

# Park and Miller's generator is exact in any awk's doubles, unlike the built-in one.
function below(limit) {
    seed = seed * 48271 % 2147483647
    return seed % limit
}

BEGIN {
    for (done = 0; done < live; done++)
        printf "p%d = malloc(%d)\n", done, 1 + below(largest)
    for (; done + 2 <= calls; done += 2) {
        slot = below(live)
        printf "free(p%d)\np%d = malloc(%d)\n", slot, slot, 1 + below(largest)
    }
}
