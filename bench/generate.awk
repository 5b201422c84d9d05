# Writes a benchmark's input from a seed: awk -v kind=scenario -v calls=N -v live=N -f generate.awk
#
# The run allocates `live` blocks of 1 to `largest` bytes, then frees one at random and allocates
# another, again and again. kind: scenario, log, trace, mtrace, ltrace or rep.

# Park and Miller's generator is exact in any awk's doubles, unlike the built-in one.
function below(limit) {
    seed = seed * 48271 % 2147483647
    return seed % limit
}

# A log needs addresses that some allocator could have given: here, a free list for each size.
function take(bytes,    address) {
    if (spare_count[bytes] > 0)
        return spare[bytes, spare_count[bytes]--]
    address = top
    top += bytes
    return address
}

function allocate(slot,    size, task, pointer) {
    size = 1 + below(largest)
    task = tasks[1 + below(task_count)]
    block[slot] = int((size + 15) / 8) * 8
    pointer = at[slot] = take(block[slot])
    id[slot] = ids++
    if (kind == "scenario")
        printf "p%d = malloc(%d)\n", slot, size
    else if (kind == "log")
        printf "[%6d] <%s> malloc addr=0x%08x size=%d\r\n", tick, task, pointer, size
    else if (kind == "trace")
        printf "heapreel: malloc addr=0x%x size=%d time=%d owner=%s\n", pointer, size, tick, task
    else if (kind == "mtrace")
        printf "@ ./app:[0x11d7] + 0x%x 0x%x\n", pointer, size
    else if (kind == "ltrace")
        printf "malloc(%d)    = 0x%x\n", size, pointer
    else
        printf "a %d %d\n", id[slot], size
}

function release(slot,    task, pointer) {
    task = tasks[1 + below(task_count)]
    pointer = spare[block[slot], ++spare_count[block[slot]]] = at[slot]
    if (kind == "scenario")
        printf "free(p%d)\n", slot
    else if (kind == "log")
        printf "[%6d] <%s> free addr=0x%08x\r\n", tick, task, pointer
    else if (kind == "trace")
        printf "heapreel: free addr=0x%x time=%d owner=%s\n", pointer, tick, task
    else if (kind == "mtrace")
        printf "@ ./app:[0x128a] - 0x%x\n", pointer
    else if (kind == "ltrace")
        printf "free(0x%x)    = <void>\n", pointer
    else
        printf "f %d\n", id[slot]
}

BEGIN {
    seed = seed ? seed : 1
    largest = largest ? largest : 256
    top = 536870920
    task_count = split("sensor,mqtt,filter,net mgr,http1,http2", tasks, ",")
    if (kind == "rep")
        printf "1\n%d\n%d\n1\n", live + int((calls - live) / 2), live + int((calls - live) / 2) * 2
    for (done = 0; done < live; done++)
        allocate(done)
    for (; done + 2 <= calls; done += 2) {
        tick += below(20)
        slot = below(live)
        release(slot)
        allocate(slot)
        if (kind == "log" && below(10) == 0)
            printf "node %d joined, %d channels\r\n", below(30), below(4)
    }
}
