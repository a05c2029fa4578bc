// The product's version. The packages and the .NET assemblies read it from here.
#pragma once

#define CIL2SPV_VERSION "0.1.0"
