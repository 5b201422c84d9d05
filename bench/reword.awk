# Turns `heapreel log --csv` into a log with the addresses that heap_4 gives:
# awk -F, -v kind=KIND -f reword.awk, where KIND is firmware, trace, mtrace, ltrace or rep.
# The kind scattered is firmware with each address moved to its own place in 16 MB.
BEGIN {
    task_count = split("sensor,mqtt,filter,net mgr,http1,http2", tasks, ",")
    if (kind == "rep")
        print "1\n1000000\n1000000\n1"
}

NR == 1 {
    for (i = 1; i <= NF; i++)
        column[$i] = i
    next
}

{
    size = $column["size"]
    address = $column["address"]
    task = tasks[1 + ($column["free"] / 8) % task_count]
    tick += NR % 19
    if (size != "")
        id[address] = ids++
}

kind == "scattered" {
    if (size != "") {
        do
            slot = (seed = (seed + 1) * 48271 % 2147483647) % 32768
        while (slot in taken)
        taken[moved[address] = slot]
    } else {
        delete taken[moved[address]]
    }
    address = sprintf("0x%x", 536870920 + 512 * moved[address])
}
kind == "firmware" || kind == "scattered" {
    printf "[%6d] <%s> %s addr=%s%s\r\n", tick, task, $column["call"], address, size == "" ? "" : " size=" size
    if (NR % 20 == 0)
        printf "node %d joined, %d channels\r\n", NR % 31, NR % 3
}
kind == "trace" {
    printf "heapreel: %s addr=%s%s time=%d owner=%s\n", $column["call"], address, size == "" ? "" : " size=" size, tick, task
}
kind == "mtrace" {
    print "@ ./app:[0x11d7] " (size == "" ? "- " address : sprintf("+ %s 0x%x", address, size))
}
kind == "ltrace" {
    print (size == "" ? "free(" address ")          = <void>" : "malloc(" size ")          = " address)
}
kind == "rep" {
    print (size == "" ? "f " id[address] + 0 : "a " id[address] + 0 " " size)
}
