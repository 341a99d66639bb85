from .assertion import NamedArray as NamedArray
from .assertion import Placeholder as Placeholder
from .assertion import RList as RList
from .assertion import assert_same as assert_same
from .session import Call as Call
from .session import RSession as RSession
