# Follows each line of a log with four of chatter: awk -v kind=hex|words -f chatter.awk
function below(limit) {
    seed = (seed + 1) * 48271 % 2147483647
    return seed % limit
}

BEGIN { word_count = split("link up down retry sensor ready timeout joined channel idle", words) }

{
    print
    for (line = 0; line < 4; line++) {
        text = kind == "hex" ? sprintf("%08x:", 16 * below(65536)) : sprintf("[%6d]", NR)
        for (i = 0; i < (kind == "hex" ? 16 : 7); i++)
            text = text " " (kind == "hex" ? sprintf("%02x", below(256)) : words[1 + below(word_count)])
        print text
    }
}
