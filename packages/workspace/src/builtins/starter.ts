/** What `rbs init` writes to WORKSPACE.rbs. */
export const STARTER_WORKSPACE = `# What agents can do in this repository. This file is Starlark, a small dialect of Python.
# Check it with:   rbs check
# Try a tool with: rbs tool run find_todos --input '{"word": "FIXME"}'

# Adds git_status, git_log, git_diff, git_blame and analyze_file.
load("@rbs//agent/tools.rbs", "AGENT_TOOLS_LOADED")

# A tool runs in the agent's sandbox. Whatever fills {word} and {path} stays plain text.
native.define_agent_tool(
    name = "find_todos",
    description = "List the notes that are left in the code, with file and line.",
    attrs = {
        "word": attr.string(doc = "The marker to look for.", default = "TODO"),
        "path": attr.string(doc = "Only this file or folder."),
    },
    shell_cmd = "git grep -n -I -F --untracked -e {word} -- {path} || echo 'Nothing found.'",
)

# A prompt sets up the lead: rbs agent --prompt careful "..."
native.define_agent_prompt(
    name = "careful",
    system_prompt = "Make the smallest change that does the job, and run the tests before you finish.",
)

# A subagent does one job in a context of its own, and hands back only its answer.
native.define_agent_subagent(
    name = "second_opinion",
    description = "Looks for faults in a change.",
    when_to_use = "Before finishing a change that is hard to undo.",
    system_prompt = "Read the change and the code around it. Report each fault with its file and line.",
    tools = ["read_files", "code_search", "git_diff"],
    read_only = True,
)

# A role is a kind of teammate. Teammates work at the same time, each in its own clone.
native.define_agent_teammate_role(
    name = "maintainer",
    description = "Upgrades dependencies and removes dead code.",
    system_prompt = "Change one thing at a time, and run the tests after each.",
    capabilities = ["dependencies", "cleanup"],
)

# A skill is a slash command: rbs agent "/fix the login form loses its input"
native.define_agent_skill(
    name = "fix",
    description = "Fix a bug, starting from a test that shows it.",
    usage = "/fix [what goes wrong]",
    prompt = "Write a test that shows this bug, see it fail, then fix the cause: {args}",
)
`;
