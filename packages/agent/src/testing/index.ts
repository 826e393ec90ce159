export * from "../model/scripted/index.ts";
