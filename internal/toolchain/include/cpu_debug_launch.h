// The vendor's CPU mode gets <<<>>> from this header. Here every mode has it.
#pragma once
