// What the rules make of a URL. The patterns and decisions are the engine's own: see portable.py.
import { data, outcomeAt } from "./page_data.js";
import { normalize, readable, stripped, withUnicodeHost } from "./page_urls.js";

const MATCH_MILLISECONDS = 2000;

// As `subject` in rules/form.py: the URL with control characters between its parts.
function subject(url) {
  const marked = readable(url).replace("//", "\x01\x01").replace("/", "\x02");
  return marked.includes("?") ? `${marked.replace("?", "\x03")}\n` : marked;
}

// As `continued` in urls/routes.py: the URL with its route as the rest of the path.
function continued(url, between) {
  const [, path, query, route, more] = /^([^?#]*)\??([^#]*)#!?([^?]*)\??(.*)/.exec(url);
  const params = [query, more].filter(Boolean).join("&");
  return path.replace(/\/$/, "") + between + route + (params && `?${params}`);
}

// As `_match_url` in rules/ruleset.py: what each kind of test is matched with.
function subjectsOf(spellings) {
  const requested = spellings.map((url) => subject(url.split("#")[0]));
  if (!spellings[0].includes("#")) return { requested, continued: requested, route: [] };
  return {
    requested,
    continued: spellings.map((url) => subject(continued(url, ""))),
    route: spellings.flatMap((url) => [continued(url, "/%23"), url]).map(subject),
  };
}

// For each test: true, false, or null where that cannot be told here. It runs in the worker.
function matchAll({ tests, subjects }) {
  function holds({ patterns, onAscii, otherwise }, text) {
    try {
      if (!patterns.every(([source, flags]) => new RegExp(source, flags).test(text))) return false;
    } catch {
      return null; // This browser lacks some of the syntax.
    }
    return /^[\0-\x7f]*$/.test(text) ? onAscii : otherwise;
  }
  return tests.map(({ clauses, sees }) => {
    const texts = (clause) => (clause.onRoute ? ["route"] : sees).flatMap((it) => subjects[it]);
    const results = clauses.flatMap((clause) => texts(clause).map((text) => holds(clause, text)));
    return results.includes(true) || (results.includes(null) ? null : false);
  });
}

// A browser's regexes backtrack, and one that RE2 runs at once may take years. A worker can be
// stopped, and the page stays alive meanwhile.
const workerSource = URL.createObjectURL(
  new Blob([`onmessage = ({ data }) => postMessage((${matchAll})(data));`]),
);
let idleWorker = null;

function matchInTime(subjects) {
  const worker = idleWorker ?? new Worker(workerSource);
  idleWorker = null;
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      worker.terminate();
      resolve(null);
    }, MATCH_MILLISECONDS);
    worker.onmessage = ({ data: matches }) => {
      clearTimeout(timer);
      idleWorker?.terminate();
      idleWorker = worker;
      resolve(matches);
    };
    worker.postMessage({ tests: data.rules.tests, subjects });
  });
}

// Reasons are listed in the order of the stages that give them, and "kept" comes after all.
const stage = ({ reason }) => [...data.reasons, "kept"].indexOf(reason);

function decide(matched) {
  const groupsMet = matched.reduce((bits, test) => bits | (test.bit ?? 0), 0);
  return [...matched.flatMap((test) => test.refusal ?? []), data.rules.byGroupsMet[groupsMet]]
    .map(outcomeAt)
    .reduce((first, outcome) => (stage(outcome) < stage(first) ? outcome : first));
}

async function check(url) {
  if (!data.rules) return { doubt: "there are too many rules to carry in it" };
  const { schemes, wrongScheme, tests } = data.rules;
  if (!schemes.includes(url.split(":")[0])) return { outcome: outcomeAt(wrongScheme) };
  const spellings = [...new Set([url, withUnicodeHost(url)])];
  if (spellings.length === 1 && url.split("/")[2].includes("xn--")) {
    return { doubt: "it cannot decode the host's name" };
  }
  const matches = await matchInTime(subjectsOf(spellings));
  if (!matches) return { doubt: "a rule takes too long in a browser" };
  // Rules in doubt do not matter if the URL fares the same with all of them for it and against it.
  const [best, worst] = ["bit", "refusal"].map((side) =>
    decide(tests.filter((test, i) => matches[i] ?? side in test)),
  );
  if (best === worst) return { outcome: best };
  const { text } = tests[matches.indexOf(null)];
  return { doubt: `the rule ${text} needs the text of a link, or Python's regex engine` };
}

// Resolves to the `outcome` for a normalized URL, or to the `doubt` that keeps the page from it.
export async function verdictOn(url) {
  const verdict = await check(normalize(stripped(url)));
  if (stripped(url) === url || !["kept", "not-indexed"].includes(verdict.outcome?.reason)) {
    return verdict;
  }
  // Excludes also see a URL before its parameters are removed.
  const asPasted = await check(url);
  return asPasted.doubt || asPasted.outcome.reason === "excluded" ? asPasted : verdict;
}
