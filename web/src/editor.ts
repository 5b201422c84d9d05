// The scenario's editor: CodeMirror, with errors in place and the running line lit.

import {
    autocompletion,
    closeBrackets,
    completeAnyWord,
    completeFromList,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import {
    bracketMatching,
    indentOnInput,
    indentService,
    indentUnit,
    syntaxHighlighting,
} from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, Prec, StateEffect, StateField } from "@codemirror/state";
import {
    Decoration,
    EditorView,
    keymap,
    lineNumbers,
    MatchDecorator,
    ViewPlugin,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Problem } from "./protocol";

const CALLS = `pvPortMalloc vPortFree pvPortCalloc malloc calloc realloc free xPortGetFreeHeapSize
    xTaskCreate vTaskDelete vTaskDelay vTaskStartScheduler xQueueCreate vQueueDelete
    xSemaphoreCreateMutex xTimerCreate`.split(/\s+/);

/** A directive is a word at the start of a line that C would not allow there. C's colours would be
 * noise on it. */
const directives = new MatchDecorator({
    regexp: /^(\s*)([a-z_]+)([ \t]+(?:"[^\n]*|[^\s=(;{+\-*/][^;={(\n]*)|[ \t]*)$/g,
    decorate(add, from, to, [, indent, word]) {
        if (
            /^(else|do|if|for|while|return|case|default|struct|union|enum|static|const|void|int|char|unsigned|typedef)$/.test(
                word,
            )
        )
            return;
        const end = from + indent.length + word.length;
        add(from + indent.length, end, Decoration.mark({ class: "directive" }));
        if (end < to) add(end, to, Decoration.mark({ class: "operand" }));
    },
});
const directiveColours = ViewPlugin.define(
    (view) => ({
        marks: directives.createDeco(view),
        update(update) {
            this.marks = directives.updateDeco(update, this.marks);
        },
    }),
    { decorations: (plugin) => plugin.marks },
);

/** C's own rules would indent the line after a directive, which has no semicolon. */
const indentByBraces = indentService.of((context, at) => {
    const { doc } = context.state;
    const end = Math.max(context.simulatedBreak === at ? at : at - 1, 0);
    const above = doc.sliceString(doc.lineAt(end).from, end);
    const opens = above.trimEnd().endsWith("{");
    const closes = context.textAfterPos(at).trimStart().startsWith("}");
    const depth = context.countColumn(above, above.search(/\S|$/));
    return Math.max(depth + (Number(opens) - Number(closes)) * context.unit, 0);
});

/** Thousands of open brackets would keep the editor's parser, and so the page, busy for seconds. */
const MOST_OPEN_BRACKETS = 500;
const syntax = new Compartment();
const [C_SYNTAX, NO_SYNTAX] = [[cpp(), bracketMatching()], []];

function syntaxFor(text: string) {
    let depth = 0;
    for (const [bracket] of text.matchAll(/[()[\]{}]/g)) {
        depth = Math.max(depth + ("([{".includes(bracket) ? 1 : -1), 0);
        if (depth > MOST_OPEN_BRACKETS) return NO_SYNTAX;
    }
    return C_SYNTAX;
}

const followSyntax = EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
    const wanted = docChanged && syntaxFor(newDoc.toString());
    return wanted && wanted !== syntax.get(startState)
        ? { effects: syntax.reconfigure(wanted) }
        : null;
});

const lightLine = StateEffect.define<number>();
const runningLine = StateField.define({
    create: () => Decoration.none,
    update(lit, { effects, changes, newDoc }) {
        const line = effects.find((effect) => effect.is(lightLine))?.value;
        if (line === undefined) return lit.map(changes);
        if (line < 1 || line > newDoc.lines) return Decoration.none;
        return Decoration.set(Decoration.line({ class: "running" }).range(newDoc.line(line).from));
    },
    provide: (field) => EditorView.decorations.from(field),
});

interface Listener {
    edited(text: string, cursorLine: number): void;
    lineChosen(line: number): void;
    play(): void;
}

export class Editor {
    private readonly view: EditorView;
    private litLine = 0;

    constructor(
        parent: HTMLElement,
        private readonly listener: Listener,
    ) {
        this.view = new EditorView({ parent });
    }

    /** Starts afresh, with nothing to undo. */
    load(doc: string) {
        const { listener } = this;
        const lineAt = (at: number) => this.view.state.doc.lineAt(at).number;
        const words = [
            { autocomplete: completeFromList(CALLS) },
            { autocomplete: completeAnyWord },
        ];
        const extensions = [
            lineNumbers({
                domEventHandlers: {
                    click(_view, line) {
                        listener.lineChosen(lineAt(line.from));
                        return true;
                    },
                },
            }),
            history(),
            syntax.of(syntaxFor(doc)),
            followSyntax,
            syntaxHighlighting(classHighlighter),
            Prec.lowest(directiveColours),
            indentUnit.of("    "),
            indentByBraces,
            indentOnInput(),
            closeBrackets(),
            // Only on Ctrl+Space: a list that opens by itself would take the Enter that ends a line.
            autocompletion({ activateOnTyping: false, icons: false }),
            EditorState.languageData.of(() => words),
            runningLine,
            EditorView.lineWrapping,
            EditorView.contentAttributes.of({ "aria-label": "Scenario" }),
            // Tab is left to the browser, so that the keyboard can leave the editor.
            keymap.of([
                {
                    key: "Mod-Enter",
                    run() {
                        listener.play();
                        return true;
                    },
                },
                ...defaultKeymap,
                ...historyKeymap,
            ]),
            EditorView.updateListener.of(({ docChanged, state }) => {
                if (docChanged)
                    listener.edited(state.doc.toString(), lineAt(state.selection.main.head));
            }),
        ];
        this.view.setState(EditorState.create({ doc, extensions }));
        this.litLine = 0;
    }

    /** Replaces the text in a way that can be undone. */
    replace(text: string) {
        this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
    }

    /** Scrolls only the editor, and only while nobody types in it. */
    light(line: number) {
        if (line === this.litLine) return;
        this.litLine = line;
        const { view } = this;
        view.dispatch({ effects: lightLine.of(line) });
        if (view.hasFocus || line < 1 || line > view.state.doc.lines) return;
        const { top, bottom } = view.lineBlockAt(view.state.doc.line(line).from);
        const { scrollTop, clientHeight } = view.scrollDOM;
        if (top < scrollTop || bottom + 24 > scrollTop + clientHeight) {
            view.scrollDOM.scrollTo({ top: top - clientHeight / 2 });
        }
    }

    mark(error: Problem | undefined, notes: Problem[]) {
        const marks = notes.flatMap((note) => this.diagnostic(note, "warning"));
        if (error) marks.push(...this.diagnostic(error, "error"));
        this.view.dispatch(setDiagnostics(this.view.state, marks));
        this.litLine = -1; // The text has changed under the light.
    }

    goTo(problem: Problem) {
        const [place] = this.diagnostic(problem, "error");
        if (place) this.view.dispatch({ selection: { anchor: place.from }, scrollIntoView: true });
        this.view.focus();
    }

    /** Marks the word at the column, or else the line. */
    private diagnostic(problem: Problem, severity: Diagnostic["severity"]): Diagnostic[] {
        const { state } = this.view;
        if (problem.line < 1) return [];
        const line = state.doc.line(Math.min(problem.line, state.doc.lines));
        const message = problem.hint ? `${problem.message}\n${problem.hint}` : problem.message;
        if (!problem.column) {
            return [
                { from: line.to - line.text.trimStart().length, to: line.to, severity, message },
            ];
        }
        const from = line.from + [...line.text].slice(0, problem.column - 1).join("").length;
        const to = Math.max(state.wordAt(from)?.to ?? 0, Math.min(from + 1, line.to));
        return [{ from, to, severity, message }];
    }
}
