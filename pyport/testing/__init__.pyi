from .comparison import assert_same as assert_same
from .session import Call as Call
from .session import NamedArray as NamedArray
from .session import RList as RList
from .session import RSession as RSession
