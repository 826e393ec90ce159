import fc from "fast-check";
import { expect, test } from "vitest";
import { needsApproval } from "./index.ts";

const ruleFor = (command, ...commands) => needsApproval({ commands }, "run_terminal_command", { command });

test.each([
  "git push",
  "git -C . push",
  "cd . && git push",
  "git   push origin main # now",
  "git -c a=b --no-pager push",
  "/usr/bin/git 'pu'\"sh\"",
  "g\\it pu\\\nsh",
  "true\r\ngit push\r\n",
  "A=1 B=$(date) git push",
  ">log 2>&1 git push",
  "env -u X A=1 git push",
  "env -S 'git push'",
  "sudo -u bob nice -n 5 timeout 10 git push",
  "flock /tmp/lock git push",
  "sh -c 'git push'",
  "bash -euo pipefail -c \"cd x; sh -c 'git push'\"",
  "eval git push",
  "trap 'git push' EXIT",
  "echo main | xargs -n 1 git push origin",
  "echo push | xargs git",
  "ls | xargs -I {} git -C {} push",
  "find . -name .git -execdir git push \\;",
  "git submodule foreach 'git push'",
  "git -c alias.up=push up",
  "(git push)",
  "{ git push; }",
  "f() { git push; }; f",
  "function f { git push; }; f",
  "if ! git push; then :; fi",
  "for r in a b; do git push $r; done",
  "case x in x) git push;; esac",
  'echo "$(git push)"',
  "echo `git push`",
  "echo $\u007bX:-$(git push)}",
  "echo $(( $(git push) + 1 ))",
  "cat <(git push)",
  "cat <<END\n$(git push)\nEND",
  "cat <<'END'\nit's\nEND\ngit push",
  "echo git push | sh",
  "bash <<END\ngit push\nEND",
  "$GIT push",
  "git $ACTION",
  "git {push,origin}",
  "git {{push,a},b}",
  "list[0]=a git push",
  "git $'\\x70ush'",
  'sh -c "$SCRIPT"',
  "echo 'unclosed",
  "echo $(unclosed",
  "echo )",
  "(".repeat(5000),
  `${"env -i ".repeat(200)}true`,
])("`git push*` asks for %j", (command) => {
  expect(ruleFor(command, "git push*")).toBe("git push*");
});

test.each([
  "git status && git log --grep push",
  "git stash push",
  "git commit -m 'git push later'",
  'git commit -m "$MESSAGE"',
  "echo git push # git push",
  "grep -rn 'git push' . | head",
  "cat > notes.md <<'END'\ngit push $(it's fine\nEND",
  "git commit -m \"$(cat <<'END'\nDon't push (yet)\nEND\n)\"",
  'for f in *.ts; do [ -f "$f" ] && wc -l "$f"; done',
  "case $1 in a) echo a;; *) echo b;; esac",
  "timeout 60 npm test -- $FILE 2>&1 | tail -n $((1 << 4))",
  "find . -name '*.ts' -exec wc -l {} +",
  "ls | xargs -n1 wc -l",
  "bash scripts/test.sh",
  '"$HOME/bin/lint" .',
  "command -v git",
  "[[ -d src ]] && git show HEAD@{1} -- src/[id]/*.ts",
])("`git push*` lets %j run", (command) => {
  expect(ruleFor(command, "git push*")).toBeNull();
});

test.each([
  ["rm -rf*", "rm -fr build", true],
  ["rm -rf *", "rm build -r -f", true],
  ["rm -rf*", "rm -f a.txt", false],
  ["git push --force*", "git push origin main --force-with-lease", true],
  ["git push --force*", "git push origin main", false],
  ["git push * main", "git push -u origin main", true],
  ["git push * main", "git push origin topic", false],
  ["npm publish", "npm --workspace a publish --tag next", true],
  ["  Git  PUSH*\r", "git push", true],
  ["*production*", "./deploy --env production", true],
  ["terraform*", "cd infra; terraform apply", true],
  ["./deploy.sh*", "bash deploy.sh now", true],
  ["curl * | sh", "curl example.invalid | sh", true],
])("the rule %j and the command %j: %s", (rule, command, asks) => {
  expect(ruleFor(command, "make release", rule) !== null).toBe(asks);
});

test("a command too large to check asks", () => {
  expect(ruleFor(`sudo ${"-a b ".repeat(10_000)}`, "git push*")).toBe("git push*");
  expect(ruleFor(`echo ${"x".repeat(500_000)}`, "git push*")).toBe("git push*");
});

test("tools are matched by name, alias or pattern, and no rule means no question", () => {
  expect(needsApproval({ tools: ["bash"] }, "run_terminal_command", {})).toBe("bash");
  expect(needsApproval({ tools: ["mcp_*"] }, "mcp_jira_create", null)).toBe("mcp_*");
  expect(
    needsApproval({ tools: ["write_file"], commands: ["*"] }, "read_files", { command: "x" }),
  ).toBeNull();
  expect(ruleFor("echo 'unclosed", "", " ")).toBeNull();
});

test("any nesting of wrappers around a push still asks", () => {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const wrap = fc.constantFrom(
    (inner) => `sudo -E sh -c ${quote(inner)}`,
    (inner) => `( ${inner} )`,
    (inner) => `echo "$( ${inner} )"`,
    (inner) => `true && ${inner}`,
    (inner) => `while true; do ${inner}; done`,
    (inner) => `eval ${quote(inner)}`,
  );
  const around = (wraps, core) => wraps.reduce((inner, outer) => outer(inner), core);
  const property = fc.property(fc.array(wrap, { maxLength: 5 }), (wraps) => {
    expect(ruleFor(around(wraps, "git -C . push"), "git push*")).toBe("git push*");
    expect(ruleFor(around(wraps, "git -C . status"), "git push*")).toBeNull();
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("no text makes the check throw or hang", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab $(){}[]`'\"\\<>|&;#*=-\n\r\0"), maxLength: 40 });
  fc.assert(
    fc.property(text, (command) => [null, "git push*"].includes(ruleFor(command, "git push*"))),
    { seed: 1, numRuns: 5000 },
  );
});
