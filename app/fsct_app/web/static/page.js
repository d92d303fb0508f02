// Each of these defines one custom element of the page.

import "./activity.js";
import "./practise/stage.js";
import "./tabs/history.js";
import "./tabs/poses.js";
import "./tabs/routines.js";
import "./tabs/video.js";
