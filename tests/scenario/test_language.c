/* The C that a scenario may hold. */
#include "support/transcript.h"

static void a_statement_ends_at_a_semicolon_or_a_complete_line(void **state) {
    (void)state;
    assert_does("a = malloc(1); b = malloc(2)\nfree(a)\n", "a=1 b=2 -a");
    assert_does("a =\n  malloc(1 +\n 2)\n", "a=3");
    assert_does("n = 4\n  + 5\n  * 2;\na = malloc(n)", "a=14");
    assert_does("n = 4\np = &n\n*p = 6\na = malloc(n)", "a=6");
    assert_does("a = (uint8_t *)\n malloc(3);", "a=3");
    assert_refused("a = malloc(1)\n + 2;", "2:2: the statement before");
}

static void the_name_of_a_call_says_what_it_does(void **state) {
    (void)state;
    assert_does("a = alloc_x(1); b = MyALLOC(2); free_x(a); Deallocate(b)", "a=1 b=2 -a -b");
    assert_does("a = pvPortCalloc(3, 4); a = mem_realloc(a, 20)", "a=12 a=20 -a");
    assert_does(
        "a = malloc(1); n = xPortGetFreeHeapSize(); vPortGetHeapStats(&s); print_free(\"x\"); "
        "freertos_start(a); heap_caps_get_free_size(caps); is_allocated(a)",
        "a=1");
    assert_does("void *my_alloc(size_t n) { return pvPortMalloc(n + 8); }\n"
                "a = my_alloc(5)",
                "a=13");
    assert_does("a = malloc(1); safe_free(&a)", "a=1 -a");
    assert_does("s = strdup(\"four\")", "s=5");
}

static void the_arguments_of_a_heap_call_may_start_the_next_line(void **state) {
    (void)state;
    assert_does("a = malloc\n(3)\nfree\n(a)\nq = xQueueCreate\n(1, 2);", "a=3 -a q=82");
    assert_does("n = 2\nm = n\n(void)m\na = malloc(m)", "a=2");
    assert_refused("a = malloc(1)\nfree\n", "2:1: a call needs brackets");
}

static void an_undeclared_pointer_starts_as_null(void **state) {
    (void)state;
    assert_does("for (i = 0; i < 3; i++)\n"
                "    if (slot[i % 2]) free(slot[i % 2]); else slot[i % 2] = (char *)malloc(5)",
                "slot[0]=5 slot[1]=5 -slot[0]");
    assert_does("p[0] = malloc(1); for (i = 0; i < 2; i++) free(p[i])", "p[0]=1 -p[0] -p[1]");
    assert_does("p = realloc(p, 10)", "p=10");
    assert_refused("rx[0] = malloc(1); free(rx[7])", "no block is named \"rx[7]\"");
    assert_refused("link.buffer = malloc(link.size)", "not defined");
}

static void an_unseen_macro_may_take_a_declaration(void **state) {
    (void)state;
    assert_does("ALIGN_32BYTES(static uint16_t adc[32]);\nALIGN_32BYTES(uint8_t rx[8]);\n"
                "ALIGN_32BYTES(__IO uint8_t tx[8]);\na = malloc(1);",
                "a=1");
}

static void a_variable_that_a_flag_makes_a_macro_is_explained(void **state) {
    (void)state;
    assert_contains(transcript_error("int N = 5;", "define=N=3"), "-D makes N a macro");
    assert_contains(transcript_error("N = 5;", "define=N=3"), "-D makes N a macro");
    assert_refused("#define N 3\nN = 5;", "N is a macro");
}

static void a_free_through_an_expression_has_its_blocks_name(void **state) {
    (void)state;
    assert_does("a = malloc(1); free(1 ? a : NULL)", "a=1 -a");
}

static void words_of_directives_are_legal_names(void **state) {
    (void)state;
    assert_does(
        "heap = malloc(1); title = malloc(2); log = malloc(3); size = 4; block = malloc(size)\n"
        "mark[1] = malloc(5); say = malloc(6); free(heap); size++; name = malloc(size)",
        "heap=1 title=2 log=3 block=4 mark[1]=5 say=6 -heap name=5");
    assert_does("Block b; Config *config; b.data = malloc(2); map->x = malloc(3)",
                "b.data=2 map->x=3");
    assert_does("缓冲区 = malloc(8); größe = 3; буфер = malloc(größe); free(缓冲区)",
                "缓冲区=8 буфер=3 -缓冲区");
}

static void numbers_and_operators_are_those_of_c(void **state) {
    (void)state;
    assert_does("a = malloc(0x10 + 010 + 0b11 + 'A' + 2K + 1u)", "a=2141");
    assert_does(
        "a = malloc(1 + 2 * 3 << 1 | 1); b = malloc(7 / 2 + 7 % 4 + !0 + (3 > 2 ? 10 : 20))",
        "a=15 b=17");
    assert_does("uint8_t n = 250; n += 10; a = malloc(n); b = malloc((uint16_t)70000); c = "
                "malloc(10 * 1.5)",
                "a=4 b=4464 c=15");
    assert_does("uint32_t x = 0x80000001; a = malloc((x * 2) >> 1); b = malloc(-1 < 1u); c = "
                "malloc(~0u >> 28)",
                "a=1 b=0 c=15");
    assert_does("i = 1; a = malloc(i++); b = malloc(++i); c = malloc(MIN(i, 2))", "a=1 b=3 c=2");
}

static void sizes_follow_the_target(void **state) {
    (void)state;
    assert_does("a = malloc(-1); b = malloc(sizeof(long)); c = malloc(SIZE_MAX - 1)",
                "a=4294967295 b=4 c=4294967294");
    assert_string_equal(
        transcript("a = malloc(-1); b = malloc(sizeof(int) + sizeof(void *)); c = calloc(300, 300)",
                   "target=avr"),
        "a=65535 b=4 c=90000");
    assert_does("target host64\n"
                "a = malloc(sizeof(long) + sizeof(size_t)); c = calloc(1ULL << 40, 1ULL << 40)",
                "a=16 c=18446744073709551615");
    assert_contains(transcript_notes("a = malloc(70000)", "target=avr"), "does not fit");
    assert_does("a = malloc(sizeof(int))\ntarget avr", "a=2");
}

static void sizeof_knows_arrays_strings_and_structs(void **state) {
    (void)state;
    assert_does("uint16_t t[2][5]; char s[] = \"he\\tlo\"; int v[] = {1, 2, 3};\n"
                "a = malloc(sizeof t); b = malloc(sizeof(s)); c = malloc(strlen(s) + 1)\n"
                "d = malloc(sizeof(v) / sizeof(v[0]) * v[1]); e = malloc(sizeof(\"ab\" \"c\"))",
                "a=20 b=6 c=6 d=6 e=4");
    assert_does("typedef struct Node { char tag; double x; struct Node *next; } Node;\n"
                "Node *n = malloc(sizeof *n); m = malloc(sizeof(n->x) * 2)",
                "n=24 m=16");
    assert_string_equal(transcript("struct P { char c; uint32_t n; uint8_t data[]; };\n"
                                   "a = malloc(sizeof(struct P))",
                                   "target=avr"),
                        "a=5");
    assert_does("typedef struct __attribute__((packed)) { char c; int n; } A;\n"
                "#pragma pack(push, 2)\n"
                "typedef struct { char c; int n; } B;\n"
                "#pragma pack(pop)\n"
                "typedef union { char c[5]; int n; } C;\n"
                "typedef struct { unsigned x : 30, y : 4; void (*f)(int); } F;\n"
                "a = malloc(sizeof(A)); b = malloc(sizeof(B)); c = malloc(sizeof(C)); f = "
                "malloc(sizeof(F))",
                "a=5 b=6 c=8 f=12");
    assert_does("enum Mode { OFF, ON = 5, NEXT };\n"
                "const int N = NEXT * 2;\n"
                "char b[N];\n"
                "a = malloc(sizeof b + sizeof(enum Mode))",
                "a=13");
    assert_refused("a = malloc(2 * sizeof(Frame))",
                   "1:23: the size depends on the size of \"Frame\"");
}

static void elements_and_members_name_blocks(void **state) {
    (void)state;
    assert_does("for (int i = 0; i < 2; i++) rx[i] = malloc(i + 1);\n"
                "free(rx[2 - 1])",
                "rx[0]=1 rx[1]=2 -rx[1]");
    assert_does(
        "Ctx *ctx = malloc(8); ctx->buf = malloc(4); other = ctx; free(other->buf); free(ctx)",
        "ctx=8 ctx->buf=4 -other->buf -ctx");
    assert_does("void *p[] = {malloc(1), malloc(2)}; void **q = p + 1; free(*q)",
                "p[0]=1 p[1]=2 -*q");
    assert_does("struct S { int n; char *p; } t[] = {{3}, 4, 0, {.n = 5}};\n"
                "for (i = 0; i < 3; i++) t[i].p = malloc(t[i].n)",
                "t[0].p=3 t[1].p=4 t[2].p=5");
    assert_does("p[-12] = malloc(1); p[slot()] = malloc(2)", "p[-12]=1 p[?]=2");
    assert_does("char *p = malloc(9); p += 4; free(p - 4)", "p=9 -p");
}

static void control_flow_is_that_of_c(void **state) {
    (void)state;
    assert_does("for (i = 0; ; i++) { if (i == 1) continue; if (i > 2) break; p[i] = malloc(i); }",
                "p[0]=0 p[2]=2");
    assert_does("i = 2; while (i--) p[i] = malloc(1); do q = malloc(7); while (0);",
                "p[1]=1 p[0]=1 q=7");
    assert_does("switch (2) { case 1: a = malloc(1); case 2: b = malloc(2); case 3: c = malloc(3); "
                "break; default: d = malloc(4); }",
                "b=2 c=3");
    assert_does("if (0) a = malloc(1)\n"
                "else if (1) b = malloc(2)\n"
                "else c = malloc(3)\n",
                "b=2");
    assert_does("for (i = 0; i < 2; i++)\n"
                " if (i) a = malloc(1);\n"
                " else b = malloc(2);\n",
                "b=2 a=1");
    assert_does("if ((p = malloc(4)) == NULL) q = malloc(1); else free(p);", "p=4 -p");
    assert_does("int main() { char *a = malloc(1); if (a) goto done; b = malloc(2);\n"
                "done: free(a); return 0; }",
                "a=1 -a");
}

static void macros_expand_as_in_c(void **state) {
    (void)state;
    assert_does("#define N 4\n"
                "#define UP(x) (((x) + N - 1) / N * N)\n"
                "#define NEW(name, n) name##_buf = malloc(UP(n))\n"
                "NEW(rx,\n"
                " 5);",
                "rx_buf=8");
    assert_does("#define DROP(p) do { free(p); p = NULL; } while (0)\n"
                "#define LOG(f, ...) printf(f, ##__VA_ARGS__)\n"
                "#define LEN(x) sizeof(#x)\n"
                "a = malloc(LEN(a + b)); DROP(a); DROP(a); LOG(\"x\"); LOG(\"%d\", 1)",
                "a=6 -a -a");
    assert_does("#ifdef BIG\n"
                "#define N 9\n"
                "#elif !defined(X) && 2 > 1\n"
                "#define N \\\n"
                " 3\n"
                "#else\n"
                "it's not C\n"
                "#endif\n"
                "a = malloc(N)",
                "a=3");
    assert_string_equal(transcript("#define N 3\n#ifdef BIG\nb = malloc(1)\n#endif\na = malloc(N)",
                                   "define=N=7 define=BIG"),
                        "b=1 a=7");
    assert_does("#define n n + 1\n"
                "#undef n\n"
                "n = 2\n"
                "#define n n + 1\n"
                "a = malloc(n)",
                "a=3");
}

static void functions_that_are_called_run(void **state) {
    (void)state;
    assert_does("void init(void);\n"
                "int main(void)\n"
                "{\n"
                " init();\n"
                "}\n"
                "static size_t twice(size_t n) { return 2 * n; }\n"
                "void init(void) { a = malloc(twice(4)); }\n"
                "void never(void) { b = malloc(1); @ }",
                "a=8");
    assert_does("char *make(int n) { char *p = malloc(n); return p; }\n"
                "void fill(char **out) { *out = malloc(2); }\n"
                "a = make(3); fill(&b)",
                "a=3 b=2");
    assert_does("typedef struct N { struct N *next; } N;\n"
                "N *node_alloc(int v) { return malloc(sizeof(N)); }\n"
                "void list_free(N *n) { if (n) { list_free(n->next); free(n); } }\n"
                "h = node_alloc(9); h->next = node_alloc(9); h->next->next = NULL; list_free(h)",
                "h=4 h->next=4 -n -n");
    assert_does("int next(void) { static int n = 5; return n++; }\n"
                "a = malloc(next()); b = malloc(next())",
                "a=5 b=6");
    assert_does("void spin(void) { for (long i = 0; i < 2000000000; i++); }\n"
                "spin(); a = malloc(1)",
                "a=1");
    assert_contains(transcript_notes("void task(void *p) { malloc(1); }\n"
                                     "a = malloc(4); printf(\"%\" PRIu32, n); memcpy(a, \"x\", 1)",
                                     ""),
                    "nothing calls: task");
    assert_refused("setup();\nvoid setup(void) { a = malloc(1); }", "2:6: setup was called before");
}

static void an_unknown_value_harms_only_what_needs_it(void **state) {
    (void)state;
    assert_does("UART_HandleTypeDef huart; __IO uint32_t tick __attribute__((used));\n"
                "int main(void) { huart.Init.Rate = BAUD; if (HAL_Init(&huart) != HAL_OK) { while "
                "(1) {} }\n"
                " if (probe()) return 1;\n"
                " GPIOA->ODR |= 1; __asm volatile(\"nop\" ::: \"memory\"); a = malloc(1); }",
                "a=1");
    assert_refused("a = malloc(4 + read_length())",
                   "1:16: the size depends on the result of read_length()");
    assert_refused("if (ready) a = malloc(1)", "1:5: whether line 1 runs depends on \"ready\"");
    assert_refused("n = 1; if (ready) n = 2; a = malloc(n)", "\"ready\"");
    assert_refused("int n = 1; scanf(\"%d\", &n); a = malloc(n)", "scanf() may have changed");
    assert_refused("for (i = 0; i < 3; i++) { if (stop()) break; p[i] = malloc(1); }", "stop()");
    assert_string_equal(transcript("a = malloc(read_length(uart))", "define=read_length(...)=40"),
                        "a=40");
}

static void firmware_may_end_in_an_endless_loop(void **state) {
    (void)state;
    assert_does("int main(void) { a = malloc(1); while (1) { HAL_Delay(5); } b = malloc(2); }",
                "a=1");
    assert_does("vTaskStartScheduler(); for (;;) { p = pvPortMalloc(1); }", "");
    assert_refused("while (1) { p = malloc(1); }", "1:1: this loop never ends");
    assert_refused("for (;;) x = 1;", "never ends");
}

static void a_block_leaks_when_its_last_name_goes(void **state) {
    (void)state;
    assert_does("a = malloc(1); a = malloc(2)", "a=1 a=2 !a");
    assert_does("a = malloc(1); b = a; a = NULL; free(b); b = NULL", "a=1 -b");
    assert_does("a = malloc(1); a = NULL; b = malloc(2)", "a=1 b=2 !a");
    assert_does("malloc(3)", "=3 !");
    assert_does("for (i = 0; i < 2; i++) { char *t = malloc(1); }", "t=1 t=1 !t !t");
    assert_does("void f(void) { char *t = malloc(1); }\n"
                "int main(void) { char *m = malloc(2); f(); return 0; }",
                "m=2 t=1 !t");
    assert_does("c = malloc(8); c->buf = malloc(2); free(c)", "c=8 c->buf=2 -c !c->buf");
    assert_does("p = malloc(1); t = realloc(p, 2); if (t) p = t;", "p=1 t=2 -p");
}

static void a_block_that_may_be_kept_elsewhere_does_not_leak(void **state) {
    (void)state;
    assert_does("p = malloc(1); submit(p); p = NULL", "p=1");
    assert_does("p = malloc(1); xQueueSend(q, &p, 0); p = NULL", "p=1");
    assert_does("void f(void) { Ctx *c = context(); c->buf = malloc(1); }\n"
                "f()",
                "c->buf=1");
    assert_does("p = malloc(4); memset(p, 0, 4); printf(\"%p\", p); p = NULL", "p=4 !p");
    assert_does("xTaskCreate(f, \"t\", 10, NULL, 1, NULL)", "t stack=40 t TCB=92");
}

static void rand_is_splitmix64_from_the_seed(void **state) {
    (void)state;
    /* The published first outputs for seed 1234567 are 6457827717110365317 and 3203168211198807973.
     */
    assert_does("seed 1234567\n"
                "a = malloc(rand(0, 999)); b = malloc(rand(1000, 1999))",
                "a=317 b=1973");
    assert_string_equal(transcript("seed 5\na = malloc(rand(0, 999))", "seed=1234567"), "a=317");
}

static void text_from_a_word_processor_works(void **state) {
    (void)state;
    assert_does("a =　malloc（２ × 4）；b = malloc(strlen(“ab”))\nfree（a）", "a=8 b=2 -a");
    assert_does("a = malloc(1) // \xB6\xD1\\\n/* \xFF */ b = malloc(2)", "a=1 b=2");
    assert_refused("say \"\xB6\xD1\"", "--encoding");
    assert_refused("\xB6\xD1 = malloc(1)", "--encoding");
    assert_refused("a = malloc(1)。", "1:14: the character \"。\" (U+3002)");
}

static void errors_point_at_the_column_and_guess_the_meaning(void **state) {
    (void)state;
    assert_refused("buffer = malloc(1)\nfree(bufer);",
                   "2:6: no block is named \"bufer\"; did you mean \"buffer\"?");
    assert_refused("#define FRAME 3\na = malloc(FRAM)", "did you mean \"FRAME\"?");
    assert_refused("a = maloc(3)", "1:5: there is no function \"maloc\"; did you mean \"malloc\"?");
    assert_refused("schem heap_2\n",
                   "1:1: \"schem\" is neither a directive nor a type; did you mean \"scheme\"?");
    assert_refused("titel \"x\"", "did you mean \"title\"?");
    assert_refused("a = malloc(1)\nfree a", "write free(a)");
    assert_refused("a = malloc(10\nb = malloc(2)", "1:14: \")\" is missing");
    assert_refused("a = malloc(1) b = 2", "1:15: expected");
    assert_refused("for (;;) {\n a = 1", "1:10: this { is never closed");
    assert_refused("a = malloc(1 / 0)", "divides by zero");
    assert_refused("say \"open", "1:5: this quote");
    assert_refused("/* open", "1:1: this comment");
    assert_refused("scheme heap_9", "1:8: scheme:");
    assert_refused("a = malloc(1, 2)", "takes 1 argument");
    assert_refused("a = malloc(8); free(a + 1)", "at byte 1 of a block");
    assert_refused("#if 1\n", "no #endif");
    assert_refused("a = malloc(12abc)", "1:12:");
    assert_refused("heap: 4K", "no colon");
    assert_refused("shceme heap_2, heap_4\na = malloc(1)", "did you mean \"scheme\"?");
    assert_refused("My first demo\na = malloc(1)", "1:1: \"My\" is neither");
    assert_refused("puase\na = malloc(1)", "did you mean \"pause\"?");
    assert_refused("vTaskStartScheduler;", "needs brackets");
    assert_refused("say \"one\"\n\"two\"", "2:1: text on its own");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_statement_ends_at_a_semicolon_or_a_complete_line),
        cmocka_unit_test(the_name_of_a_call_says_what_it_does),
        cmocka_unit_test(the_arguments_of_a_heap_call_may_start_the_next_line),
        cmocka_unit_test(an_undeclared_pointer_starts_as_null),
        cmocka_unit_test(an_unseen_macro_may_take_a_declaration),
        cmocka_unit_test(a_variable_that_a_flag_makes_a_macro_is_explained),
        cmocka_unit_test(a_free_through_an_expression_has_its_blocks_name),
        cmocka_unit_test(words_of_directives_are_legal_names),
        cmocka_unit_test(numbers_and_operators_are_those_of_c),
        cmocka_unit_test(sizes_follow_the_target),
        cmocka_unit_test(sizeof_knows_arrays_strings_and_structs),
        cmocka_unit_test(elements_and_members_name_blocks),
        cmocka_unit_test(control_flow_is_that_of_c),
        cmocka_unit_test(macros_expand_as_in_c),
        cmocka_unit_test(functions_that_are_called_run),
        cmocka_unit_test(an_unknown_value_harms_only_what_needs_it),
        cmocka_unit_test(firmware_may_end_in_an_endless_loop),
        cmocka_unit_test(a_block_leaks_when_its_last_name_goes),
        cmocka_unit_test(a_block_that_may_be_kept_elsewhere_does_not_leak),
        cmocka_unit_test(rand_is_splitmix64_from_the_seed),
        cmocka_unit_test(text_from_a_word_processor_works),
        cmocka_unit_test(errors_point_at_the_column_and_guess_the_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
