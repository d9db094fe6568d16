"""Patient tables: encoding, risk factors and the MMDBM tree."""
