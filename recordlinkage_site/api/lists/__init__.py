"""/api/lists"""

from recordlinkage_site.api.lists import entities, index, operations, records

MODULES = (index, operations, records, entities)
