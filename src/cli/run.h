#pragma once

#include "cli/command.h"

extern const Command run_command;
