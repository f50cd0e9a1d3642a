// Reads tables of expected outcomes, and finds what they leave out.
//
// A table is `{ callers, rows, besides, play }`. A row's title is a route or a message, and after a
// comma what is special about the row. Its `grid` has a line of states, and then lines of callers:
//
//                      | agent  casual
//     observer, bound  | -      -
//     stock controller | key    -
//
// A name also stands for the callers whose names end in it: `observer` is both `page observer` and
// `stock observer`. `besides` has the titles' first parts that no list of routes or messages has.
import assert from 'node:assert/strict';

function readGrid(title, grid, callers, states) {
  const [[, head], ...lines] = grid
    .trim()
    .split('\n')
    .map((line) => line.split('|').map((part) => part.trim()));
  assert.deepEqual(head.split(/ +/), states, `'${title}' needs a column for each state`);

  const outcomes = new Map();
  for (const [names, cells] of lines) {
    const words = cells.split(/ +/);
    assert.equal(words.length, states.length, `'${title}' needs a cell a state for ${names}`);
    for (const name of names.split(', ')) {
      const named = callers.filter((caller) => ` ${caller}`.endsWith(` ${name}`));
      assert.ok(named.length > 0, `'${title}' has a line for ${name}, who is no caller`);
      for (const caller of named) {
        assert.ok(!outcomes.has(caller), `'${title}' has two lines for ${caller}`);
        outcomes.set(caller, words);
      }
    }
  }
  for (const caller of callers)
    assert.ok(outcomes.has(caller), `'${title}' has no line for ${caller}`);
  return outcomes;
}

/** Lists a table's cells, caller by caller. Throws if a grid lacks one. */
export function cellsOf(table, states) {
  const rows = Object.entries(table.rows).map(([title, row]) => ({
    title,
    row,
    outcomes: readGrid(title, row.grid, table.callers, states),
  }));
  return table.callers.flatMap((caller) =>
    rows.flatMap(({ title, row, outcomes }) =>
      outcomes
        .get(caller)
        .map((expected, i) => ({ table, title, row, caller, state: states[i], expected })),
    ),
  );
}

/** Fails unless each of these routes or messages has a row, and each row is about one of them. */
export function expectRowsFor(table, names) {
  const subjects = [...new Set(Object.keys(table.rows).map((title) => title.split(',')[0]))];
  const known = [...names, ...table.besides];
  assert.deepEqual(
    {
      withoutRow: known.filter((name) => !subjects.includes(name)),
      noSuchThing: subjects.filter((subject) => !known.includes(subject)),
    },
    { withoutRow: [], noSuchThing: [] },
  );
}
