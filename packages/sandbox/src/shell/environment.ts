/** Keeps programs from waiting for a person, and lets git work in a folder that another uid owns. */
export function baseEnvironment(home: string, scratch: string): Record<string, string> {
  return {
    HOME: home,
    USER: "agent",
    LANG: "C.UTF-8",
    TERM: "dumb",
    PAGER: "cat",
    GIT_EDITOR: "true",
    GIT_TERMINAL_PROMPT: "0",
    GIT_CONFIG_SYSTEM: `${scratch}/gitconfig`,
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "safe.directory",
    GIT_CONFIG_VALUE_0: "*",
  };
}

/** At the system level, so that a project's own `git config user.name` still wins. */
export const GIT_CONFIG = `[include]
path = /etc/gitconfig
[user]
name = RBS agent
email = agent@rbs.invalid
[safe]
directory = *
`;

const SYSTEM_BUNDLES =
  "/etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem";

/** Most of these variables replace the system's authorities, so the bundle holds those too. */
export function trustScript(): string {
  return `for rbs_path in ${SYSTEM_BUNDLES}; do [ ! -f $rbs_path ] || { cat $rbs_path; break; }; done >"$rbs_dir/ca-bundle.pem"
  cat "$rbs_dir/ca.pem" >>"$rbs_dir/ca-bundle.pem"`;
}

export function trustEnvironment(scratch: string): Record<string, string> {
  const names = [
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "REQUESTS_CA_BUNDLE",
    "PIP_CERT",
    "CARGO_HTTP_CAINFO",
  ];
  return {
    ...Object.fromEntries(names.map((name) => [name, `${scratch}/ca-bundle.pem`])),
    NODE_EXTRA_CA_CERTS: `${scratch}/ca.pem`,
  };
}
