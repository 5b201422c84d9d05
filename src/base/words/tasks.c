/* tasks.c: the Chinese for the picture of a dump or an image. */
#include "base/words/tables.h"

// clang-format off
const Translation tasks_words[] = {
    {"damage", "损坏"},
    {"unreachable", "不可达"},
    {"probably lost", "可能已丢失"},
    {"leak suspect", "疑似泄漏"},
    {"stack, used", "栈，已用"},
    {"never used", "从未用过"},
    {"other blocks", "其他块"},
    {"named", "有名字的"},
    {"kernel object", "内核对象"},
    {"other", "其他"},
    {"overflowed", "已溢出"},
    {"%s of %s", "%s / %s"},
    {"%s never used", "%s 从未用过"},
    {"Stacks", "栈"},
    {"most ever used", "历史最大用量"},
    {"most used in this run", "本次运行的最大用量"},
    {"and %s with more to spare", "另有 %s 个余量更大"},
    {"%s overflowed its stack", "%s 的栈溢出了"},
    {"Below it lies %s, which can no longer be trusted.", "它的下方是 %s，其内容已不可信。"},
    {"A header is corrupt", "一个块头已损坏"},
    {"%s was overrun", "%s 被写越界了"},
    {"The header at %s was written over.", "位于 %s 的块头被覆盖了。"},
    {"%s blocks are unreachable", "%s 个块不可达"},
    {"%s block is unreachable", "%s 个块不可达"},
    {"%s blocks are probably lost", "%s 个块可能已丢失"},
    {"%s block is probably lost", "%s 个块可能已丢失"},
    {"No global, stack or block points into these %s.", "没有任何全局变量、栈或块指向这 %s。"},
    {"Only stale pointers lead to these %s.", "只有过时的指针指向这 %s。"},
    {0},
};
// clang-format on
