/* strip.c: the Chinese for the strip. */
#include "base/words/tables.h"

// clang-format off
const Translation strip_words[] = {
    {"too small", "太小"},
    {"the largest", "最大的"},
    {"%s too long", "超出 %s"},
    {"needs %s", "需要 %s"},
    {"%s of data", "数据 %s"},
    {"%s header", "块头 %s"},
    {"%s data", "数据 %s"},
    {"%s gap", "填充 %s"},
    {"%s spare", "余量 %s"},
    {"next free byte", "下一个空闲字节"},
    {"free list: empty", "空闲链表：空"},
    {"Trying hole %s of %s", "正在试第 %s 个空闲块（共 %s 个）"},
    {"It fits", "放得下"},
    {"The first hole fits", "第一个空闲块放得下"},
    {"Hole %s fits", "第 %s 个空闲块放得下"},
    {"%s, with %s to spare", "%s，还剩 %s"},
    {"%s exactly", "%s，大小正好"},
    {"the heap is full", "堆已满"},
    {"too large for a pool block", "超过了内存池的块大小"},
    {"only %s are free", "只有 %s 空闲"},
    {"no hole is large enough", "没有足够大的空闲块"},
    {"Three holes become one", "三个空闲块合成一个"},
    {"Two holes become one", "两个空闲块合成一个"},
    {"Its %s block is the next to be used", "这个 %s 的块将最先被复用"},
    {"A %s hole, kept apart from both neighbours", "%s 的空闲块，不与两侧合并"},
    {"A %s hole, kept apart from its neighbour", "%s 的空闲块，不与邻块合并"},
    {"A new hole of %s", "新的空闲块，%s"},
    {"%s free, largest hole %s", "空闲 %s，最大空闲块 %s"},
    {"%s at %s", "%s，位于 %s"},
    {0}};
// clang-format on
