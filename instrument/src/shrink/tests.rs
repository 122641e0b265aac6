//! Drafts, from text to text.

use super::{Chore, Draft, EditKind, line_chunks};

fn draft(text: &str) -> Draft {
    Draft::new(&[text.into()], &["k".into()])
}

/// The text on one line, with single blanks.
fn flat(draft: &Draft) -> String {
    draft.text().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn tidied(text: &str) -> String {
    flat(&draft(text).with_chores(&Chore::ALL))
}

/// A tidy draft after all the edits of a kind.
fn after_all(kind: EditKind, text: &str) -> String {
    let draft = draft(text).with_chores(&Chore::ALL);
    flat(&draft.edited(&draft.edits(kind)).unwrap())
}

#[test]
fn a_tidy_source_is_printed_as_it_is() {
    let text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct item {
    float4 at;
    __global int *next;
} item;
enum { A = 1, B };
__constant uint table[2][2] = {{1, 0x2u}, {3, 4}};
int twice(int x);

__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(__global item *restrict items, int(*rows)[4]) {
    float4 v = (float4)(1.5e-3f, -(-2), .5f, sizeof(item));
#pragma unroll 4
    for (int i = 0, j = 2; i < j; i++, --j)
        v.x += ((float4)(i)).y * (items[i].at.y - (i - j));
    if (((A & B) == 0) || (v.x < 1 && !(A + B))) {
        printf(\"%d; {\\\"\" \"\\n\", (int)(v.x + 1));
    } else if (A << (B + 1)) {
        goto end;
    } else {
        *items->next = A ? B : A ? 1 : 2;
    }
    switch (A) {
        case A:
        break;
        default:;
    }
    do {} while (0);
    end:;
}
";
    assert_eq!(draft(text).text(), text);
}

#[test]
fn what_is_not_understood_stays_as_tokens() {
    let text = "void k(void) { int x = ({ int y = 1; y; }); struct s t = { .a = 1 }; (other)(x); } } junk (";
    assert_eq!(tidied(text).replace(' ', ""), text.replace(' ', ""));
}

#[test]
fn chores_remove_all_that_reaches_no_output() {
    let text = "typedef float real; typedef int unused; struct s { int a; }; float idle(float x) { return x * 2; }
        kernel void k(global real *out, global int *in, int n) {
            const int rows = 2 * 3; float t = idle(in[0]), u[2]; u[n] = t; t += u[0];
            for (int i = 0; i < n; i++) { if (in[i]) t = idle(t); }
            if (rows > 4) { out[rows + 0] = 1; } else out[0] = 2;
            return;
        }";
    assert_eq!(tidied(text), "typedef float real; kernel void k(global real *out) { out[6] = 1; }");
}

#[test]
fn chores_keep_all_that_may_reach_one() {
    for body in [
        "global int *p = out; p[0] = 1;",
        "int a[1]; int *p = a; p[0] = 1; out[0] = a[0];",
        "int old = atomic_inc(out);",
        "int n = 1; n++; out[0] = n;",
        "int n = 1; frexp(2.0f, &n); out[0] = n;",
        "int i = 0; for (; i < 4; i++) {} out[0] = i;",
        "struct { int a; } s; s.a = 1; out[0] = s.a;",
        "int n = out[1]; { int n = out[2]; out[3] = n; } out[0] = n;",
        "char n = 300; out[010 + 1] = n;",
        "while (out[0]) {}",
    ] {
        let text = format!("kernel void k(global int *out) {{ {body} }}");
        assert_eq!(tidied(&text), text);
    }
}

#[test]
fn a_constant_ends_where_its_name_is_hidden() {
    let text = "void k(int *o) { int i = 2; for (int i = 0; i < 9; o++) o[i] = 0; o[i] = 1; }";
    assert!(tidied(text).ends_with("for (int i = 0; i < 9; o++) o[i] = 0; o[2] = 1; }"), "{}", tidied(text));
}

#[test]
fn a_parameter_goes_from_each_call_and_is_known_by_its_first_index() {
    let text = "void put(int a, int *o); void k(int a, int b, int *o) { put(a, o); put(b++, o); }
        void put(int a, int *o) { *o = 1; }";
    assert!(tidied(text).contains("put(b++, o)"));

    let tidy = draft(&text.replace("b++", "b")).with_chores(&Chore::ALL);
    assert_eq!(flat(&tidy), "void put(int *o); void k(int *o) { put(o); put(o); } void put(int *o) { *o = 1; }");
    assert_eq!([0, 1, 2].map(|index| tidy.has_parameter(index)), [false, false, true]);
}

#[test]
fn two_readings_become_one_source_with_the_least_in_conditionals() {
    let text = |factor: &str| format!("void k(int *o) {{ for (;;) {{ o[0] = 1; o[1] = {factor}; o[2] = 3; }} }}");
    let (ours, theirs) = (draft(&text("2")), draft(&text("5")));
    let merged = ours.or_else(&theirs, "#ifdef X");

    assert_eq!(
        flat(&merged),
        "void k(int *o) { for (;;) { o[0] = 1; #ifdef X o[1] = 2; #else o[1] = 5; #endif o[2] = 3; } }"
    );
    assert_eq!(merged.readings(), [ours.text(), theirs.text()]);
}

#[test]
fn calls_give_way_to_bodies_with_their_own_names() {
    let text = "int scale(int x, int by) { int y = x * by; y += x; return y; }
        void put(int *to, int at) { to[at] = scale(to[at + 1], 3); }
        void k(int *o, int n) { put(o, n); }";
    let expected = "void k(int *o, int n) { int x = o[n + 1]; int y = x * 3; y += x; o[n] = y; }";
    assert_eq!(after_all(EditKind::Calls, text), expected);
}

#[test]
fn a_call_stays_if_the_callee_would_take_the_callers_name() {
    let tidy = draft("int f(int x) { int y = x; y++; return y; } void k(int *y) { *y = f(1); }");
    assert!(tidy.edited(&tidy.edits(EditKind::Calls)).is_none());
}

#[test]
fn loops_run_once_unless_they_are_left_early() {
    let text = "void k(int *o) { for (int i = 1; i < 9; i++) o[i] = 1; while (o[0]) break; }";
    assert_eq!(after_all(EditKind::Loops, text), "void k(int *o) { o[1] = 1; while (o[0]) break; }");
}

#[test]
fn variables_typedefs_and_qualifiers_give_way() {
    let text = "typedef float4 real; void k(const real *restrict in, volatile real *o) \
        { real a[4] = {}; real b = in[1] + 1; a[0] += b * 2; *o = a[0]; }";
    assert!(after_all(EditKind::Variables, text).ends_with("{ real a = 0; a += (in[1] + 1) * 2; *o = a; }"));
    assert!(after_all(EditKind::Typedefs, text).starts_with("void k(const float4 *restrict in"));
    assert!(after_all(EditKind::Qualifiers, text).contains("k(real *in, volatile real *o)"));
}

#[test]
fn no_edit_makes_a_null_pointer_or_an_endless_loop() {
    let tidy = draft("void k(int *o, int n) { for (int i = 0; i < n; i++) vstore2(n, 0, o + n); }");
    for edit in [EditKind::Operations, EditKind::Details].into_iter().flat_map(|kind| tidy.edits(kind)) {
        let text = flat(&tidy.edited(&[edit]).unwrap());
        assert!(text.contains("i++)") && text.contains(", o"), "{text}");
    }
}

#[test]
fn one_of_many_statements_is_found_in_few_tries() {
    let stores: String = (0..200).map(|index| format!("o[{index}] = 1;")).collect();
    let mut best = draft(&format!("void k(int *o) {{ {stores} }}"));
    let mut tried = Vec::new();
    while let Some(edit) = best.edits(EditKind::Statements).into_iter().find(|edit| !tried.contains(edit)) {
        let smaller = best.edited(std::slice::from_ref(&edit)).filter(|smaller| smaller.text().contains("o[137]"));
        best = smaller.unwrap_or(best);
        tried.push(edit);
    }
    assert_eq!(flat(&best), "void k(int *o) { o[137] = 1; }");
    assert!(tried.len() <= 20, "{}", tried.len());
}

#[test]
fn private_variables_get_values_and_others_do_not() {
    let text = "typedef float real; void k(void) { real a; int b[2]; struct s c; local int d; int *e; event_t f; }";
    let expected = "{ real a = 0; int b[2] = {}; struct s c = {}; local int d; int *e; event_t f; }";
    assert!(flat(&draft(text).with_initial_values().unwrap()).ends_with(expected));
}

#[test]
fn units_share_what_their_headers_declare() {
    let units = ["typedef struct { int a; } s; void k(void) { f(); }", "typedef struct { int a; } s; void f(void) {}"];
    let joined = Draft::new(&units.map(String::from), &["k".into()]);
    assert_eq!(flat(&joined), "typedef struct { int a; } s; void k(void) { f(); } void f(void) {}");
}

#[test]
fn chunks_of_lines_keep_braces_and_conditionals_whole() {
    let text = "#if A\nint a;\n#endif\nvoid k()\n{\n  x;\n}\n";
    let chunks: Vec<_> = line_chunks(text.as_bytes()).into_iter().map(|chunk| &text[chunk]).collect();
    assert_eq!(chunks, [text, "#if A\nint a;\n#endif\n", "void k()\n{\n  x;\n}\n", "int a;\n", "  x;\n"]);
}
