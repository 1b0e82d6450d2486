// This file keeps node_modules, which may hold Go files, out of the product's module.
module sqlgate/tools

go 1.26
