// The start. Until all is drawn, the plain text stands.

byId('page').hidden = false;
showFabricPage();
drawAll();
byId('plain').hidden = true;
