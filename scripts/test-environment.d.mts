export function isolate(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
