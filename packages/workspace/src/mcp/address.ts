export function comparableMcpUrl(address: string | URL): string {
  const { origin, pathname, search } = new URL(address);
  return origin + pathname.replace(/\/$/, "") + search;
}
