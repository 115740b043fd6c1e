"""The programs that Edgewise is measured against. `install` fetches them."""
