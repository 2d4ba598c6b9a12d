// Where the bundle starts. `src/web/page.rs` names the kind of page on its body.

import { showBracket } from "./bracket.js";
import { showFeedback } from "./feedback.js";
import { showLadder } from "./ladder.js";
import { showReport } from "./report.js";
import { showServer } from "./serve.js";

const { page } = document.body.dataset;
if (page === "report") showReport();
else if (page === "feedback") showFeedback();
else if (page === "bracket") showBracket();
else if (page === "ladder") showLadder();
else showServer();
