import "./tokens.css";
import "./base.css";
import { render } from "preact";
import { App } from "./frame/App";
import { followLink } from "./router";
import { followTheme } from "./theme";

followTheme();
document.addEventListener("click", followLink);
render(<App />, document.body);
