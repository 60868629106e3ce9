"""How `kill` and its relatives are told which signal to send."""

import re

SIGNAL_OPTION = re.compile(r"-(\d+|(SIG|sig)\w+|[A-Z]{3,}\d?|kill|term|stop|hup|int|quit)")
