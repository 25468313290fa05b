arc encrypted archive, format 1
header-size: 40