from .comparing.assertion import NamedArray as NamedArray
from .comparing.assertion import Placeholder as Placeholder
from .comparing.assertion import RList as RList
from .comparing.assertion import assert_same as assert_same
from .session import Call as Call
from .session import RSession as RSession
