export function pathOf(index: number): string {
  return `src/area${index % 20}/part${index % 250}/file${index}.ts`;
}

export function sourceFiles(count: number): Record<string, string> {
  const entry = (index: number): [string, string] => [
    pathOf(index),
    `// old\n${`export const value = ${index};\n`.repeat(20)}`,
  ];
  return Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
}
